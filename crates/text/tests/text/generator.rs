//! Seeded random modules. They are grammatical and well typed, though not all would pass the verifier.

use fastrand::Rng;
use lapidary_ir::debug_info::FieldClass;
use lapidary_ir::{AttrKind, AttrPayload, NodeKind};

const NODES: usize = 12;

enum Type {
    Int(u32),
    Double,
    Float,
    Pointer,
    Vector(usize, Box<Type>),
    Array(usize, Box<Type>),
    Struct(Vec<Type>, bool),
}

fn join<T>(items: impl IntoIterator<Item = T>, spell: impl FnMut(T) -> String) -> String {
    items.into_iter().map(spell).collect::<Vec<_>>().join(" , ")
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Double => f.write_str("double"),
            Self::Float => f.write_str("float"),
            Self::Pointer => f.write_str("ptr"),
            Self::Vector(length, lane) => write!(f, "< {length} x {lane} >"),
            Self::Array(length, element) => write!(f, "[ {length} x {element} ]"),
            Self::Struct(fields, false) => write!(f, "{{ {} }}", join(fields, Type::to_string)),
            Self::Struct(fields, true) => write!(f, "< {{ {} }} >", join(fields, Type::to_string)),
        }
    }
}

struct Generator {
    rng: Rng,
    names: usize,
}

/// A module in which a space or a newline stands between any two tokens and nowhere else. Each line is a whole
/// definition or a part of a function.
pub fn module(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), names: 0 };
    let mut definitions: Vec<String> = (0..3).map(|index| generator.variable(index)).collect();
    definitions.extend((0..3).map(|index| generator.function(index)));
    definitions.extend((0..NODES).map(|number| format!("!{number} = {}", generator.node())));
    definitions.push(format!("!roots = !{{ {} }}", join(0..NODES, |number| format!("!{number}"))));
    definitions.push(format!("attributes #0 = {{ nounwind {} }}", generator.attributes(AttrKind::applies_to_function)));
    generator.rng.shuffle(&mut definitions);
    definitions.join("\n") + "\n"
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn string(&mut self) -> String {
        let piece = |_| match self.rng.u8(..3) {
            0 => format!("\\{:02X}", self.rng.u8(1..)),
            _ => self.pick(&["a", "7", ".", "$", ";", "{", "}", "define", "\\\\"]).to_owned(),
        };
        (0..4).map(piece).collect()
    }

    fn fresh_name(&mut self) -> String {
        self.names += 1;
        match self.rng.u8(..3) {
            0 => format!("\"{}{}\"", self.string(), self.names),
            _ => format!("{}{}", self.pick(&["v", "-x.", "$", "align", "i"]), self.names),
        }
    }

    fn ty(&mut self, depth: u32) -> Type {
        match self.rng.u8(..if depth == 0 { 6 } else { 9 }) {
            0..3 => Type::Int(self.pick(&[1, 8, 17, 32, 64, 128, 200])),
            3 => Type::Double,
            4 => Type::Float,
            5 => Type::Pointer,
            6 => Type::Vector(self.rng.usize(1..4), Box::new(self.ty(0))),
            7 => Type::Array(self.rng.usize(1..4), Box::new(self.ty(depth - 1))),
            _ => Type::Struct((0..self.rng.u8(..3)).map(|_| self.ty(depth - 1)).collect(), self.rng.bool()),
        }
    }

    fn typed(&mut self, ty: &Type) -> String {
        format!("{ty} {}", self.constant(ty))
    }

    fn constant(&mut self, ty: &Type) -> String {
        match ty {
            _ if self.rng.u8(..8) == 0 => self.pick(&["undef", "poison", "zeroinitializer"]).to_owned(),
            Type::Int(64) if self.rng.bool() => "ptrtoint ( ptr @g0 to i64 )".to_owned(),
            Type::Int(_) => (self.rng.i128(..) >> self.rng.u8(..128)).to_string(),
            Type::Double => format!("0x{:016X}", self.rng.u64(..)),
            Type::Float => format!("0x{:016X}", (self.rng.f32() as f64 * 1024.0).to_bits()),
            Type::Pointer if self.rng.bool() => format!("@{}{}", self.pick(&["g", "f"]), self.rng.u8(..3)),
            Type::Pointer => format!("getelementptr inbounds ( i8 , ptr @g1 , i64 {} )", self.rng.i8(..)),
            Type::Vector(length, lane) => format!("< {} >", join(0..*length, |_| self.typed(lane))),
            Type::Array(length, element) => format!("[ {} ]", join(0..*length, |_| self.typed(element))),
            Type::Struct(fields, false) => format!("{{ {} }}", join(fields, |field| self.typed(field))),
            Type::Struct(fields, true) => format!("< {{ {} }} >", join(fields, |field| self.typed(field))),
        }
    }

    fn attributes(&mut self, applies: fn(AttrKind) -> bool) -> String {
        let flags: Vec<_> =
            AttrKind::ALL.iter().filter(|it| it.payload() == AttrPayload::Flag && applies(**it)).collect();
        let string = format!("\"{}\" = \"{}\"", self.string(), self.string());
        format!("{} {string} {}", self.pick(&flags).name(), self.pick(&flags).name())
    }

    fn variable(&mut self, index: usize) -> String {
        let ty = self.ty(3);
        let head = self.pick(&["global", "internal constant", "weak_odr hidden thread_local global"]);
        format!("@g{index} = {head} {} , section \"{}\" , align 8", self.typed(&ty), self.string())
    }

    fn function(&mut self, index: usize) -> String {
        let blocks: Vec<_> = (0..self.rng.u8(1..5)).map(|_| self.fresh_name()).collect();
        let attributes = self.attributes(AttrKind::applies_to_param);
        let mut text = format!("define i64 @f{index} ( ptr {attributes} %p , i64 ) #0 {{\n");
        let (mut values, mut number) = (vec!["%0".to_owned(), "%last".to_owned()], 0);
        for block in &blocks {
            text += &format!("{block}:\n");
            for _ in 0..self.rng.u8(..8) {
                number += self.pick(&[1, 1, 1, 9_999_999]);
                let name = if self.rng.bool() { format!("%{number}") } else { format!("%{}", self.fresh_name()) };
                let operands = [(); 2].map(|()| values[self.rng.usize(..values.len())].clone());
                text += &format!("  {name} = {}", self.instruction(&operands, &blocks));
                for kind in ["dbg", "range", "custom"] {
                    if self.rng.u8(..4) == 0 {
                        text += &format!(" , !{kind} !{}", self.rng.usize(..NODES));
                    }
                }
                text += "\n";
                values.push(name);
            }
            let [first, second] = [(); 2].map(|()| &blocks[self.rng.usize(..blocks.len())]);
            text += &match self.rng.u8(..3) {
                0 => format!("  br label %{first}\n"),
                1 => format!("  br i1 true , label %{first} , label %{second}\n"),
                _ => format!("  switch i64 %0 , label %{first} [ i64 -1 , label %{second} ]\n"),
            };
        }
        text + "end:\n  %last = freeze i64 %0\n  ret i64 %last\n}"
    }

    /// An instruction whose result is an `i64`.
    fn instruction(&mut self, [left, right]: &[String; 2], blocks: &[String]) -> String {
        let ty = self.ty(2);
        match self.rng.u8(..8) {
            0 => format!("{} i64 {left} , {right}", self.pick(&["add nuw nsw", "or disjoint", "lshr exact", "srem"])),
            1 => format!("load {} i64 , ptr %p , align 4", self.pick(&["", "volatile"])),
            2 => format!("phi i64 {}", join(blocks, |block| format!("[ {left} , %{block} ]"))),
            3 => format!(
                "tail call i64 ( ptr , ... ) @f0 ( ptr nonnull %p , {} ) #0 [ \"b\" ( i64 {left} ) ]",
                self.typed(&ty)
            ),
            4 => format!("select i1 false , i64 {left} , i64 {}", self.constant(&Type::Int(64))),
            5 => format!("atomicrmw umax ptr %p , i64 {right} syncscope ( \"{}\" ) acq_rel", self.string()),
            6 => format!("extractvalue {} , 1", self.typed(&Type::Struct(vec![ty, Type::Int(64)], false))),
            _ => "ptrtoint ptr %p to i64".to_owned(),
        }
    }

    fn metadata(&mut self) -> String {
        match self.rng.u8(..5) {
            0 => format!("!\"{}\"", self.string()),
            1 => format!("!DIExpression ( DW_OP_plus_uconst , {} )", self.rng.u64(..)),
            _ => format!("!{}", self.rng.usize(..NODES)),
        }
    }

    fn node(&mut self) -> String {
        use NodeKind::*;
        let kind = self.pick(NodeKind::ALL);
        if matches!(kind, Tuple | Expression | CompileUnit | File) {
            let distinct = self.pick(&["", "distinct"]);
            return format!("{distinct} !{{ {} }}", join(0..self.rng.u8(..3), |_| self.metadata()));
        }
        let mut fields = kind.fields().to_vec();
        fields.retain(|field| field.required || self.rng.bool());
        self.rng.shuffle(&mut fields);
        let distinct = if matches!(kind, Subprogram | AssignId) { "distinct" } else { self.pick(&["", "distinct"]) };
        let fields = join(fields, |field| format!("{}: {}", field.name, self.field(field.class)));
        format!("{distinct} !{} ( {fields} )", kind.name())
    }

    fn field(&mut self, class: FieldClass) -> String {
        match class {
            FieldClass::String | FieldClass::OptionalString => format!("\"{}\"", self.string()),
            FieldClass::Unsigned(max) => (self.rng.u64(..=max) >> self.rng.u8(..64)).to_string(),
            FieldClass::Signed(_) | FieldClass::Bound => self.rng.i32(..).to_string(),
            FieldClass::Bool => self.rng.bool().to_string(),
            FieldClass::Enum(vocabulary) => self.rng.u64(..=vocabulary.max().min(80)).to_string(),
            FieldClass::Flags(_) => self.rng.u32(..1 << 31).to_string(),
            FieldClass::BigInteger => (self.rng.u128(..) >> self.rng.u8(..128)).to_string(),
            FieldClass::Rest => format!("{{ {} , null }}", self.metadata()),
            FieldClass::Node => self.metadata(),
            _ => self.rng.u32(..).to_string(),
        }
    }
}
