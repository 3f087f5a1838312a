//! The data layout that a target triple implies.

pub(super) const WIDE_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
const GPU_VECTORS: &str = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// The parts of a triple that a layout depends on. As in LLVM, each part is looked for in its own position only.
pub(super) struct Triple<'t> {
    pub arch: &'t str,
    system: &'t str,
    pub environment: &'t str,
}

impl<'t> Triple<'t> {
    pub(super) fn parse(triple: &'t str) -> Self {
        let mut parts = triple.splitn(4, '-');
        let [arch, _vendor, system, environment] = [(); 4].map(|()| parts.next().unwrap_or(""));
        Self { arch, system, environment }
    }

    pub(super) fn runs(&self, systems: &[&str]) -> bool {
        systems.iter().any(|system| self.system.starts_with(system))
    }

    pub(super) fn is_windows(&self) -> bool {
        self.runs(&["windows", "win32"])
    }

    fn is_darwin(&self) -> bool {
        self.runs(&["darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "driverkit", "bridgeos"])
    }

    /// The letter that says how the object format mangles names.
    fn mangling(&self) -> char {
        match self.environment {
            it if it.ends_with("elf") => 'e',
            it if it.ends_with("macho") || self.is_darwin() => 'o',
            _ if self.is_windows() || self.runs(&["uefi"]) => 'w',
            _ if self.runs(&["aix"]) => 'a',
            _ => 'e',
        }
    }

    fn x86_32(&self) -> String {
        let mangling = if self.mangling() == 'w' { 'x' } else { self.mangling() };
        let is_msvc =
            self.is_windows() && (self.environment.starts_with("msvc") || matches!(self.environment, "" | "elf"));
        let long_double = if is_msvc || self.is_darwin() { 128 } else { 32 };
        let rest = match () {
            () if self.is_windows() => format!("i64:64-i128:128-f80:{long_double}-n8:16:32-a:0:32-S32"),
            () if self.runs(&["elfiamcu"]) => "i64:32-f64:32-f128:32-n8:16:32-a:0:32-S32".into(),
            () => format!("i128:128-f64:32:64-f80:{long_double}-n8:16:32-S128"),
        };
        format!("e-m:{mangling}-p:32:32-{WIDE_POINTERS}-{rest}")
    }

    fn aarch64(&self) -> String {
        let endian = if self.arch.ends_with("_be") { 'E' } else { 'e' };
        let narrow = if self.arch.ends_with("_32") || self.environment == "gnu_ilp32" { "-p:32:32" } else { "" };
        let head = match self.mangling() {
            'o' => format!("e-m:o{narrow}-{WIDE_POINTERS}"),
            'w' => format!("e-m:w-{WIDE_POINTERS}-p:64:64-i32:32"),
            _ => format!("{endian}-m:e{narrow}-{WIDE_POINTERS}-i8:8:32-i16:16:32"),
        };
        format!("{head}-i64:64-i128:128-n32:64-S128-Fn32")
    }

    fn arm(&self) -> String {
        let endian = if self.arch.contains("eb") { 'E' } else { 'e' };
        let is_microcontroller =
            ["v6m", "v7m", "v7em", "v8m", "v8.1m"].iter().any(|profile| self.arch.contains(profile));
        let is_eabi = ["eabi", "gnueabi", "musleabi", "android"].iter().any(|it| self.environment.starts_with(it));
        let is_old = match self.mangling() {
            'o' => self.is_darwin() && !is_microcontroller && self.environment != "eabi",
            _ => self.runs(&["netbsd"]) && !is_eabi,
        };
        let rest = match is_old {
            true if self.arch.ends_with("v7k") && self.is_darwin() => "i64:64-a:0:32-n32-S128",
            true => "f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32",
            false => "i64:64-v128:64:128-a:0:32-n32-S64",
        };
        format!("{endian}-m:{}-p:32:32-Fi8-{rest}", self.mangling())
    }

    fn powerpc(&self) -> String {
        let (is_wide, is_little, is_aix) = (self.arch.contains("64"), self.arch.ends_with("le"), self.runs(&["aix"]));
        let freebsd_version =
            self.system.strip_prefix("freebsd").map(|rest| rest.split('.').next()?.parse::<u32>().ok());
        let is_new_freebsd = freebsd_version.is_some_and(|major| major.is_none_or(|major| major >= 13));
        let is_elf_v2 = is_little || is_new_freebsd || self.runs(&["openbsd"]) || self.environment.starts_with("musl");
        let rest = match (is_wide, is_aix) {
            (true, false) if is_elf_v2 => "Fn32-i64:64-i128:128-n32:64",
            (true, _) => "Fi64-i64:64-i128:128-n32:64",
            (false, true) => "p:32:32-Fi32-i64:64-n32",
            (false, false) => "p:32:32-Fn32-i64:64-n32",
        };
        let doubles = if is_aix { "-f64:32:64" } else { "" };
        let vectors = if is_wide && self.runs(&["aix", "linux"]) { "-S128-v256:256:256-v512:512:512" } else { "" };
        format!("{}-m:{}-{rest}{doubles}{vectors}", if is_little { 'e' } else { 'E' }, self.mangling())
    }

    fn mips(&self) -> String {
        let endian = if self.arch.ends_with("el") { 'e' } else { 'E' };
        if self.environment.ends_with("abin32") || self.arch.starts_with("mipsn32") {
            format!("{endian}-m:e-p:32:32-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128")
        } else if self.arch.contains("64") {
            format!("{endian}-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128")
        } else {
            format!("{endian}-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64")
        }
    }
}

/// The data layout that `opt` gives a module that states `triple` and no layout. Empty for an unknown target.
///
/// It matters as soon as the text is read, since it decides the alignments that instructions leave unsaid.
pub fn default_data_layout(triple: &str) -> String {
    let triple @ Triple { arch, environment, .. } = Triple::parse(triple);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| arch.starts_with(prefix));
    let fixed = match arch {
        "x86_64" | "amd64" | "x86_64h" => {
            let narrow = if environment.ends_with("x32") { "-p:32:32" } else { "" };
            return format!(
                "e-m:{}{narrow}-{WIDE_POINTERS}-i64:64-i128:128-f80:128-n8:16:32:64-S128",
                triple.mangling()
            );
        }
        "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986" => return triple.x86_32(),
        _ if starts(&["aarch64", "arm64"]) => return triple.aarch64(),
        _ if starts(&["arm", "thumb", "xscale"]) => return triple.arm(),
        _ if starts(&["powerpc", "ppc"]) => return triple.powerpc(),
        _ if starts(&["mips"]) => return triple.mips(),
        "wasm32" | "wasm64" => {
            let quad = if triple.runs(&["emscripten"]) { "-f128:64" } else { "" };
            return format!("e-m:e-p:{0}:{0}-p10:8:8-p20:8:8-i64:64-i128:128{quad}-n32:64-S128-ni:1:10:20", &arch[4..]);
        }
        "amdgcn" => {
            let pointers = "p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
                            p8:128:128:128:48-p9:192:256:256:32";
            return format!("e-m:e-{pointers}-{GPU_VECTORS}-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9");
        }
        "r600" => return format!("e-m:e-p:32:32-{GPU_VECTORS}-v2048:2048-n32:64-S32-A5-G1"),
        _ if starts(&["spirv32"]) => return format!("e-p:32:32-{GPU_VECTORS}-n8:16:32:64-G1"),
        _ if starts(&["spirv64"]) || matches!(arch, "spir" | "spir64") => {
            return format!("e-{GPU_VECTORS}-n8:16:32:64-G1");
        }
        _ if starts(&["spirv"]) => return format!("e-{GPU_VECTORS}-n8:16:32:64-G10"),
        _ if starts(&["dxil"]) => {
            "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-v48:16:16-v96:32:32-v192:64:64"
        }
        "riscv32" | "loongarch32" => "e-m:e-p:32:32-i64:64-n32-S128",
        "riscv64" | "loongarch64" | "bpf" | "bpfel" => "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
        "bpfeb" => "E-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
        "s390x" | "systemz" if triple.runs(&["zos"]) => {
            "E-m:l-p1:32:32-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
        }
        "s390x" | "systemz" => "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
        "sparc" => "E-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64",
        "sparcel" => "e-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64",
        "sparcv9" | "sparc64" => "E-m:e-i64:64-i128:128-n32:64-S128",
        "nvptx" => "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
        "nvptx64" => "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
        "hexagon" => {
            "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64-\
             v512:512:512-v1024:1024:1024-v2048:2048:2048"
        }
        "avr" => "e-P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
        "msp430" => "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16",
        "lanai" => "E-m:e-p:32:32-i64:64-a:0:32-n32-S64",
        "xcore" => "e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32",
        "ve" => {
            "e-m:e-i64:64-n32:64-S128-v64:64:64-v128:64:64-v256:64:64-v512:64:64-v1024:64:64-v2048:64:64-v4096:64:64-\
             v8192:64:64-v16384:64:64"
        }
        "m68k" => "E-m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16",
        "xtensa" => "e-m:e-p:32:32-i8:8:32-i16:16:32-i64:64-n32",
        "csky" => "e-m:e-S32-p:32:32-i32:32:32-i64:32:32-f32:32:32-f64:32:32-v64:32:32-v128:32:32-a:0:32-Fi32-n32",
        _ => "",
    };
    fixed.to_owned()
}
