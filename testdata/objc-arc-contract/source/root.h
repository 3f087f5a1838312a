// Just enough of a class library to compile Objective-C without an SDK.
typedef unsigned long NSUInteger;
#define nil ((id)0)

__attribute__((objc_root_class))
@interface Root { Class isa; }
+ (instancetype)alloc;
+ (instancetype)new;
- (instancetype)init;
- (id)copy;
- (void)dealloc;
@end

typedef struct { unsigned long state; id __unsafe_unretained *items; unsigned long *mutations, extra[5]; } Enumeration;

@interface List : Root
+ (instancetype)list;
- (NSUInteger)count;
- (id)objectAtIndexedSubscript:(NSUInteger)index;
- (void)add:(id)object;
- (void)each:(void (^)(id, NSUInteger))visit;
- (NSUInteger)countByEnumeratingWithState:(Enumeration *)state objects:(id __unsafe_unretained *)buffer count:(NSUInteger)n;
@end

@interface Failure : Root
@end

#ifdef __cplusplus
extern "C" {
#endif
id make(int kind);
void consume(id object);
int test(id object);
void defer(void (^work)(void));
#ifdef __cplusplus
}
#endif
