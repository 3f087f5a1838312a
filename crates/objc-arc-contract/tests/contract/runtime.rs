//! An interpreter for the generated functions, with a runtime that counts references.

use std::collections::HashMap;

use fastrand::Rng;
use lapidary_ir::{Module, Opcode, Value};

/// Objects are numbered from 1, and 0 is null.
type Object = usize;

/// A dead object was touched, or a pool was popped twice.
#[derive(Debug, PartialEq)]
pub struct Fault;

/// All that a run leaves behind.
#[derive(Debug, Default, PartialEq)]
pub struct World {
    counts: Vec<u32>,
    /// The object that each one holds a reference to, and releases when it dies.
    holds: Vec<Object>,
    slots: [Object; 2],
    pools: Vec<Vec<Object>>,
    /// The content of each pool when it was popped.
    drained: Vec<Vec<Object>>,
    seen: Vec<Object>,
}

impl World {
    fn create(&mut self, holds: Object) -> Object {
        self.counts.push(0);
        self.holds.push(holds);
        self.counts[holds] += 1;
        self.counts.len() - 1
    }

    fn touch(&self, object: Object) -> Result<Object, Fault> {
        if object == 0 || self.counts[object] > 0 { Ok(object) } else { Err(Fault) }
    }

    fn retain(&mut self, object: Object) -> Result<Object, Fault> {
        let object = self.touch(object)?;
        self.counts[object] += u32::from(object != 0);
        Ok(object)
    }

    fn release(&mut self, mut object: Object) -> Result<Object, Fault> {
        while self.touch(object)? != 0 {
            self.counts[object] -= 1;
            object = if self.counts[object] == 0 { self.holds[object] } else { 0 };
        }
        Ok(0)
    }

    fn autorelease(&mut self, object: Object) -> Result<Object, Fault> {
        self.touch(object)?;
        self.pools.last_mut().ok_or(Fault)?.push(object);
        Ok(object)
    }

    fn pop_to(&mut self, depth: usize) -> Result<Object, Fault> {
        if depth >= self.pools.len() {
            return Err(Fault);
        }
        for mut pool in self.pools.split_off(depth) {
            pool.sort_unstable();
            pool.iter().try_for_each(|&object| self.release(object).map(drop))?;
            self.drained.push(pool);
        }
        Ok(0)
    }

    fn store_strong(&mut self, slot: usize, object: Object) -> Result<Object, Fault> {
        let kept = self.retain(object)?;
        let old = std::mem::replace(&mut self.slots[slot], kept);
        self.release(old)
    }

    fn call(&mut self, name: &str, args: &[usize], rng: &mut Rng) -> Result<usize, Fault> {
        match (name.trim_start_matches("llvm.objc."), args) {
            ("retain" | "retainAutoreleasedReturnValue", &[object]) => self.retain(object),
            ("release", &[object]) => self.release(object),
            ("autorelease" | "autoreleaseReturnValue", &[object]) => self.autorelease(object),
            ("retainAutorelease" | "retainAutoreleaseReturnValue", &[object]) => {
                self.retain(object).and_then(|object| self.autorelease(object))
            }
            ("storeStrong", &[slot, object]) => self.store_strong(slot, object),
            ("clear", &[slot]) => self.store_strong(slot, 0),
            ("retainBlock" | "make", _) => {
                args.iter().try_for_each(|&object| self.touch(object).map(drop))?;
                let object = self.create(0);
                self.counts[object] = 1;
                self.autorelease(object)
            }
            ("autoreleasePoolPush", []) => {
                self.pools.push(Vec::new());
                Ok(self.pools.len() - 1)
            }
            ("autoreleasePoolPop", &[depth]) => self.pop_to(depth),
            ("use" | "peek", &[object]) => {
                self.seen.push(self.touch(object)?);
                Ok(0)
            }
            ("flip", []) => Ok(usize::from(rng.u8(..3) == 0)),
            _ => panic!("the runtime has no {name}"),
        }
    }
}

/// Runs the module's function on objects and slots that `seed` picks. Some are kept alive only by a slot or an object.
pub fn run(module: &Module, seed: u64) -> Result<World, Fault> {
    let (cx, body, mut rng) = (&module.cx, module.bodies().next().unwrap(), Rng::with_seed(seed));
    let mut world = World { counts: vec![0], holds: vec![0], pools: vec![Vec::new()], ..World::default() };
    for count in 1..4 {
        world.create(rng.usize(..count));
    }
    world.slots = [(); 2].map(|()| rng.usize(..4));
    for object in 1..4 {
        let in_slots = world.slots.iter().filter(|&&held| held == object).count() as u32;
        world.counts[object] = (world.counts[object] + in_slots + u32::from(rng.u8(..3) == 0)).max(1);
    }
    let args = [2, 2, 4, 4, 4].map(|choices| rng.usize(..choices));
    let mut values: HashMap<Value, usize> = body.params().iter().map(|&param| param.into()).zip(args).collect();
    let mut inst = body.first_inst(body.entry()).unwrap();
    loop {
        let operands = body.operands(inst);
        let args: Vec<usize> = operands.iter().map(|operand| values.get(operand).copied().unwrap_or(0)).collect();
        let mut next = body.next_inst(inst);
        let mut go_to = |index: usize| {
            next = body.first_inst(operands[index].as_block().unwrap());
            0
        };
        let result = match body[inst].opcode {
            Opcode::Load if body[inst].ty.is_pointer() => world.slots[args[0]],
            Opcode::Load => world.touch(args[0])?,
            Opcode::Store => std::mem::replace(&mut world.slots[args[1]], args[0]),
            Opcode::Br => go_to(0),
            Opcode::CondBr => go_to(2 - args[0]),
            Opcode::Ret => {
                world.seen.push(args[0]);
                return world.pop_to(0).map(|_| world);
            }
            _ => {
                let name = cx.name_of(operands.last().unwrap().as_global().unwrap());
                world.call(str::from_utf8(name).unwrap(), &args[..args.len() - 1], &mut rng)?
            }
        };
        values.insert(inst.into(), result);
        inst = next.unwrap();
    }
}
