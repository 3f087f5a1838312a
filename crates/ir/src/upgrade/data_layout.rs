//! What targets have added to their data layouts over time. LLVM applies this to bitcode, and not to text.

use super::targets::{Triple, WIDE_POINTERS};

/// The parts of a layout, between its dashes.
struct Parts(Vec<String>);

impl Parts {
    fn position(&self, prefix: &str) -> Option<usize> {
        self.0.iter().position(|part| part.starts_with(prefix))
    }

    fn add_unless(&mut self, prefix: &str, part: &str) {
        if self.position(prefix).is_none() {
            self.0.push(part.into());
        }
    }

    fn replace(&mut self, old: &str, new: &str) {
        self.0.iter_mut().filter(|part| *part == old).for_each(|part| *part = new.into());
    }

    /// The address spaces of `__ptr32` and `__ptr64` go after the mangling and the size of pointers.
    fn add_wide_pointers(&mut self) {
        let at = 2 + usize::from(self.0.get(2).is_some_and(|part| part == "p:32:32"));
        if self.position("m:") == Some(1) && self.position("p270:").is_none() && at < self.0.len() {
            self.0.splice(at..at, WIDE_POINTERS.split('-').map(Into::into));
        }
    }

    fn add_i128(&mut self, at: Option<usize>) {
        if let Some(at) = at.filter(|_| self.position("i128:128").is_none()) {
            self.0.insert(at, "i128:128".into());
        }
    }

    fn x86(&mut self, triple: &Triple, is_narrow: bool) {
        self.add_wide_pointers();
        if self.0.first().is_some_and(|endianness| endianness == "e") && !triple.runs(&["elfiamcu"]) {
            let is_leading = |part: &String| part.starts_with(['m', 'p', 'i']);
            let at = 1 + self.0[1..].iter().take_while(|part| is_leading(part)).count();
            self.add_i128(Some(at).filter(|&at| !self.0[at..].iter().any(is_leading)));
        }
        if is_narrow && triple.is_windows() && (triple.environment.is_empty() || triple.environment.starts_with("msvc"))
        {
            self.replace("f80:32", "f80:128");
        }
    }

    fn amd_gpu(&mut self, is_gcn: bool) {
        self.add_unless("G", "G1");
        if is_gcn {
            self.add_unless("ni", "ni:7:8:9");
            ["ni:7", "ni:7:8"].into_iter().for_each(|old| self.replace(old, "ni:7:8:9"));
            self.add_unless("p7", "p7:160:256:256:32");
            self.add_unless("p8", "p8:128:128:128:48");
            self.replace("p8:128:128", "p8:128:128:128:48");
            self.add_unless("p9", "p9:192:256:256:32");
        }
        if self.position("m:e").is_none() {
            self.0.insert(0, "m:e".into());
        }
    }
}

/// The layout that LLVM 22 reads from bitcode that states `layout` and `triple`.
pub fn data_layout(layout: &str, triple: &str) -> String {
    let (triple, mut parts) = (Triple::parse(triple), Parts(layout.split_terminator('-').map(Into::into).collect()));
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| triple.arch.starts_with(prefix));
    if is(&["spirv32", "spirv64"]) || matches!(triple.arch, "spir" | "spir64") {
        parts.add_unless("G", "G1");
    } else if is(&["loongarch64", "riscv64"]) {
        parts.replace("n64", "n32:64");
    } else if is(&["amdgcn", "r600"]) {
        parts.amd_gpu(is(&["amdgcn"]));
    } else if is(&["aarch64", "arm64"]) && !layout.is_empty() {
        parts.add_unless("Fn32", "Fn32");
        parts.add_wide_pointers();
    } else if is(&["x86_64", "amd64"]) {
        parts.x86(&triple, false);
    } else if is(&["i"]) && triple.arch.ends_with("86") {
        parts.x86(&triple, true);
    } else if is(&["sparc", "powerpc64", "ppc64", "wasm"]) || is(&["mips64", "mipsisa64"]) && !layout.contains("m:m") {
        parts.add_i128(parts.position("i64:64").map(|at| at + 1));
    }
    if is(&["powerpc", "ppc"]) && triple.runs(&["aix"]) && !layout.is_empty() && parts.position("f64:32:64").is_none() {
        parts.0.insert(parts.position("S128").unwrap_or(parts.0.len()), "f64:32:64".into());
    }
    parts.0.join("-")
}

#[cfg(test)]
mod tests {
    use super::data_layout;
    use crate::upgrade::default_data_layout;

    #[test]
    fn old_layouts_become_current_and_current_ones_stay() {
        for (triple, old) in [
            ("x86_64-pc-linux-gnu", "e-m:e-i64:64-f80:128-n8:16:32:64-S128"),
            ("aarch64-unknown-linux-gnu", "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"),
            ("riscv64-unknown-linux-gnu", "e-m:e-p:64:64-i64:64-i128:128-n64-S128"),
            ("wasm32-unknown-wasi", "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-n32:64-S128-ni:1:10:20"),
        ] {
            let current = default_data_layout(triple);
            assert_eq!(data_layout(old, triple), current);
            assert_eq!(data_layout(&current, triple), current);
        }
    }
}
