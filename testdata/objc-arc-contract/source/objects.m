// Properties, blocks, weak references, pools and exceptions under ARC.
#include "root.h"

@interface Node : Root
@property(nonatomic, strong) Node *next;
@property(nonatomic, strong) id value;
@property(atomic, strong) id shared;
@property(nonatomic, weak) Node *parent;
@property(nonatomic, copy) id (^transform)(id);
@property(nonatomic, readonly) List *children;
@end

static id cache;
static __weak id observer;

@implementation Node
- (instancetype)initWithValue:(id)value parent:(Node *)parent {
  if ((self = [super init])) {
    _value = value;
    _parent = parent;
    _children = [List list];
  }
  return self;
}
+ (instancetype)nodeWithValue:(id)value { return [[self alloc] initWithValue:value parent:nil]; }
- (id)valueOr:(id)fallback { return _value ? _value : fallback; }
- (id)lazyValue {
  if (!_value) _value = make(1);
  return _value;
}
- (void)swapWith:(Node *)other {
  id mine = _value;
  _value = other->_value;
  other->_value = mine;
}
- (void)setValue:(id)value next:(Node *)next {
  _value = value;
  _next = next;
}
- (Node *)last {
  Node *node = self;
  while (node.next) node = node.next;
  return node;
}
- (Node *)reversed {
  Node *done = nil, *node = self;
  while (node) {
    Node *next = node->_next;
    node->_next = done;
    done = node;
    node = next;
  }
  return done;
}
- (id)inherited {
  for (Node *node = self; node; node = node.parent)
    if (test(node.value)) return node.value;
  return cache;
}
- (void)mapChildren {
  __weak Node *weakSelf = self;
  __block id previous = nil;
  [_children each:^(id child, NSUInteger index) {
    Node *strongSelf = weakSelf;
    previous = strongSelf.transform(index ? previous : child);
  }];
  self.shared = previous;
}
- (int)load:(id *)error {
  for (id child in _children) {
    @autoreleasepool {
      if (test(child)) continue;
      cache = child;
    }
    if (error) *error = [Failure new];
    return 0;
  }
  return 1;
}
- (id)guarded {
  @try {
    @synchronized(self) { return self.transform(make(2)); }
  } @catch (Failure *failure) {
    _value = failure;
    @throw;
  } @finally {
    consume(_next);
  }
}
@end

id cached(void) { return cache; }
id exchange(id fresh) {
  id old = cache;
  cache = fresh;
  return old;
}
void assign(__strong id *slot, id value) { *slot = value; }
void output(id *result, id value) { *result = value; }
void observe(id object) {
  __weak id nothing = nil;
  observer = object;
  defer(^{ consume(nothing ? nothing : observer); });
}
id (^constant(id value))(void) { return ^{ return value; }; }
void borrowed(List *list) {
  __unsafe_unretained id first = list[0];
  consume(first);
}
id choose(int kind, id a, id b) {
  id result;
  switch (kind) {
  case 0: result = a; break;
  case 1: result = b; break;
  default: result = make(kind);
  }
  consume(result);
  return result;
}
