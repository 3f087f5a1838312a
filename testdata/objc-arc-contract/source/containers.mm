// Objects held by C++ classes, templates and lambdas, with exceptions passing through.
#include "root.h"

struct Pair {
  id first;
  __weak id second;
};

template <class T, int N> class Ring {
  T items[N];
  int head = 0;

public:
  void push(T item) { items[head++ % N] = item; }
  T top() const { return items[(head + N - 1) % N]; }
  template <class F> void each(F visit) {
    for (T &item : items) visit(item);
  }
};

struct Holder {
  id object;
  explicit Holder(id object);
  Holder &operator=(const Holder &other);
  virtual ~Holder();
  virtual id get() const;
};

Holder::Holder(id object) : object(object) {}
Holder::~Holder() { consume(object); }
id Holder::get() const { return object; }
Holder &Holder::operator=(const Holder &other) {
  object = other.object;
  return *this;
}

Pair copyPair(const Pair &pair) { return pair; }
void assignPair(Pair &to, const Pair &from) { to = from; }
void movePair(Pair &to, Pair &from) { to = static_cast<Pair &&>(from); }
void fillByValue(Pair pair, id object) { pair.first = object; }

id fill(List *list) {
  Ring<id, 4> ring;
  for (NSUInteger index = 0; index < [list count]; ++index) ring.push(list[index]);
  id best = nil;
  ring.each([&](id item) {
    if (test(item)) best = item;
  });
  return best ? best : ring.top();
}

id attempt(Holder &holder, int kind) {
  try {
    id made = kind ? make(kind) : holder.get();
    holder.object = made;
    return made;
  } catch (int) {
    return make(0);
  } catch (...) {
    holder = Holder(make(-1));
    throw;
  }
}
