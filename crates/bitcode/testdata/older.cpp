// Compiled by older versions of clang into the .bc files beside it; each .ll is what opt-22 -S prints for one.
//   clang++-15 -g -O1 -fdebug-compilation-dir=. -fno-discard-value-names -c -flto=thin older.cpp -o clang-15.bc
//   clang++-19 -g -O1 -fdebug-compilation-dir=. --target=x86_64-apple-macos12 -c -emit-llvm older.cpp -o darwin.bc
namespace colours {
enum Colour : unsigned { red, white = 0xffffffff };
}

extern "C" {
extern int optional __attribute__((weak));
int length(const char *) __attribute__((pure));
void fill(char *);

// The comparison was a constant expression, which is now an instruction on the edge into a phi.
int choose(int n, colours::Colour colour) {
  using namespace colours;
  char buffer[8];
  if (n == 0)
    return &optional != nullptr;
  fill(buffer);
  return length(buffer) + (colour == white);
}
}
