__attribute__((objc_root_class))
@interface Holder { @public id item; }
- (id)make;
@end

void refill(Holder *holder, id fresh) { holder->item = fresh; }

id current(Holder *holder) { return holder->item; }

void renew(Holder *holder) { holder->item = [holder make]; }
