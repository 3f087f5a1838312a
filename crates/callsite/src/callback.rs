//! `!callback` metadata: how a broker such as `pthread_create` calls a function that it is given.

use lapidary_ir::{AttachmentKind, Call, Context, GlobalId, NodeId};

/// One indirect call that a broker may make, in terms of the broker's own arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callback {
    /// Which argument of the broker is the function to call.
    pub callee: usize,
    /// For each argument of that call, the argument of the broker that is passed through, if it is known.
    pub arguments: Vec<Option<usize>>,
    /// Whether the broker's variadic arguments follow those.
    pub forwards_varargs: bool,
}

impl Callback {
    /// The callbacks that `broker` declares.
    pub fn of(cx: &Context, broker: GlobalId) -> impl Iterator<Item = Self> {
        let list = cx[broker].attachments.get(cx, AttachmentKind::CALLBACK);
        list.into_iter().flat_map(|list| cx[list].fields()).filter_map(|field| Self::decode(cx, (*field)?.as_node()?))
    }

    /// The callback through which `call` calls its argument `index`, if it does.
    pub fn through(cx: &Context, call: &Call<'_>, index: usize) -> Option<Self> {
        Self::of(cx, call.function(cx)?).find(|callback| callback.callee == index)
    }

    fn decode(cx: &Context, encoding: NodeId) -> Option<Self> {
        let [callee, arguments @ .., varargs] = cx[encoding].fields() else { return None };
        let position = |field: &Option<_>| usize::try_from(cx.as_i64((*field)?)?).ok();
        Some(Self {
            callee: position(callee)?,
            arguments: arguments.iter().map(position).collect(),
            forwards_varargs: cx.as_number(*varargs)? != 0,
        })
    }

    /// Which argument of `call`, a call of the broker, becomes parameter `index` of the function called back.
    pub fn argument(&self, cx: &Context, call: &Call<'_>, index: usize) -> Option<usize> {
        let position = match self.arguments.get(index) {
            Some(&position) => position?,
            None if self.forwards_varargs => {
                cx.as_function(call.info.function_type)?.params.len() + index - self.arguments.len()
            }
            None => return None,
        };
        (position < call.args.len()).then_some(position)
    }
}
