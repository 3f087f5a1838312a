//! Enums whose variants are words of the IR.

/// Defines an enum with its spelling in text, from one list.
macro_rules! keywords {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $(#[$variant_meta])* $variant,)*
        }

        impl $name {
            /// Every variant, in order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The spelling in IR text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The first variant with this spelling.
            #[inline]
            #[allow(unreachable_patterns, reason = "two variants may share a spelling")]
            pub fn from_name(name: &[u8]) -> Option<Self> {
                #[allow(non_upper_case_globals, reason = "named after the variants")]
                mod spelling {
                    $(pub(super) const $variant: &[u8] = $text.as_bytes();)*
                }
                match name {
                    $(spelling::$variant => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

pub(crate) use keywords;
