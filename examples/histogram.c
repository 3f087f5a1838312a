int printf(const char *format, ...);

struct bucket { unsigned count; unsigned weight; };

static unsigned mix(unsigned x, int verbose) {
  x = (x << 5) | (x >> 27);
  return (x ^ 0xffffffffu) * 8 + 3 + 4;
}

static int fill(struct bucket *table, const unsigned char *text, long length, int verbose) {
  int longest = 0;
  for (long i = 0; i < length; i++) {
    struct bucket *slot = &table[mix(text[i], verbose) / 256 % 16];
    slot->count++;
    slot->weight += text[i] >= 'a' && text[i] <= 'z' ? 1 : 2;
    longest = (int)slot->count > longest ? (int)slot->count : longest;
  }
  return longest;
}

static unsigned long score(const struct bucket *table, long size) {
  unsigned long total = 0;
  for (long i = 0; i < size; i++)
    total += (unsigned long)table[i].count * table[i].weight + i * 12;
  return total;
}

int main(int argc, char **argv) {
  static const unsigned char text[] = "Sphinx of black quartz, judge my vow";
  struct bucket table[16] = {0};
  fill(table, text, sizeof text - 1, argc > 1);
  printf("%lu\n", score(table, 16));
  return 0;
}
