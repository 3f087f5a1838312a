//! Parses the sections of a module in turn, and puts their results in it.

use std::sync::atomic::{AtomicUsize, Ordering};

use lapidary_ir::{
    Comdat, DataLayout, Function, Global, GlobalId, GlobalKind, Module, Node, NodeId, Type, Variable, parallel, upgrade,
};
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Name};
use super::draft::Definition;
use super::globals::Header;
use super::links::BlockFinder;
use super::names::{NameTable, Names, NodeNumbers};
use super::outline::{Outline, Run, Section};
use super::parser::{Cache, Parser};
use super::source::Source;
use super::types::TypeMeasures;
use super::{SourceMap, links, uniquing};
use crate::error::{Error, ErrorKind, Result, Span};

/// Reads the module that `outline` describes.
pub(super) fn read(
    source: Source<'_>,
    outline: &Outline,
    name: &[u8],
    mut map: Option<&mut SourceMap>,
) -> Result<Module> {
    let mut reader = Reader::new(source, outline, map.is_some());
    let mut blocks = reader.read(name, None, map.as_deref_mut())?;
    // A reference is read before its global's address space may be. Few modules have any but the default one.
    if let Some(spaces) = reader.unforeseen_spaces() {
        reader = Reader::new(source, outline, map.is_some());
        blocks = reader.read(name, Some(&spaces), map)?;
    }
    let mut orders = Vec::new();
    reader.each_definition(Section::UseListOrders, |parser| {
        parser.module_use_list_order().map(|order| orders.push(order))
    })?;
    let Reader { mut module, names, .. } = reader;
    links::label_blocks(&mut module, &mut blocks, names.block_addresses.take())?;
    let definitions_end = outline.runs_of(Section::Globals).last().map_or(0, |run| run.span.end);
    links::order_uses(&mut module, &mut blocks, orders, definitions_end)?;
    links::order_attachments(&mut module, &names.custom_kinds.take());
    let undeclared = links::name_undeclared(&module, names.undeclared.take())?;
    upgrade::module_with_undeclared(&mut module, &undeclared);
    module.cx.settle();
    Ok(module)
}

struct Reader<'r> {
    source: Source<'r>,
    outline: &'r Outline,
    module: Module,
    names: Names,
    worker: Worker,
    /// The address space that each global was taken to have.
    assumed_spaces: Vec<u32>,
}

/// What one thread needs to parse runs.
#[derive(Default)]
struct Worker {
    buffer: Vec<u8>,
    cache: Cache,
}

impl Worker {
    fn open<'p>(
        &'p mut self,
        source: Source<'p>,
        run: &Run,
        module: &'p Module,
        names: &'p Names,
    ) -> Result<Parser<'p>> {
        let text = source.read(run.span.clone(), &mut self.buffer)?;
        Ok(Parser::new(Cursor::new(text, run.span.start), &module.cx, names, &mut self.cache))
    }
}

impl Parser<'_> {
    fn end_of_run(&self) -> Result<()> {
        if self.input.at_end() { Ok(()) } else { Err(self.unexpected_definition()) }
    }

    fn next_token(&self) -> Span {
        self.input.token_span(self.input.offset())
    }
}

impl<'r> Reader<'r> {
    fn new(source: Source<'r>, outline: &'r Outline, maps_source: bool) -> Self {
        let names = Names { maps_source, ..Names::default() };
        Self { source, outline, module: Module::new(), names, worker: Worker::default(), assumed_spaces: Vec::new() }
    }

    fn read(&mut self, name: &[u8], spaces: Option<&[u32]>, mut map: Option<&mut SourceMap>) -> Result<BlockFinder> {
        self.header(name)?;
        self.types()?;
        self.comdats()?;
        self.attribute_groups()?;
        self.declare_globals(spaces)?;
        self.module.cx.settle();
        let node_spans = self.nodes()?;
        self.named_metadata()?;
        self.module.cx.settle();
        if let Some(map) = &mut map {
            map.nodes = node_spans;
            map.globals = self.outline.globals.iter().map(|head| head.span.clone()).collect();
        }
        let blocks = self.globals(map)?;
        let mut entries = Vec::new();
        self.each_definition(Section::Summary, |parser| {
            if parser.input.peek() != b'^' {
                return Err(parser.unexpected_definition());
            }
            parser.summary_entry().map(|entry| entries.push(entry))
        })?;
        self.module.cx.summary.entries = entries;
        Ok(blocks)
    }

    /// Calls `definition` until the runs of `section` are used up.
    fn each_definition(
        &mut self,
        section: Section,
        mut definition: impl FnMut(&mut Parser<'_>) -> Result<()>,
    ) -> Result<()> {
        for run in self.outline.runs_of(section) {
            let mut parser = self.worker.open(self.source, run, &self.module, &self.names)?;
            while !parser.input.at_end() {
                definition(&mut parser)?;
            }
        }
        Ok(())
    }

    /// Parses each run with what goes with it, and gives the results in order, or the first error in the text.
    fn in_parallel<J: Send, R: Send + Default>(
        &self,
        jobs: Vec<(&Run, J)>,
        parse: impl Fn(&mut Parser<'_>, &Run, J) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let first_failure = AtomicUsize::new(usize::MAX);
        let results = parallel::map_with(jobs, Worker::default, |worker, (run, job)| {
            if run.span.start > first_failure.load(Ordering::Relaxed) {
                return Ok(R::default());
            }
            let mut parser = worker.open(self.source, run, &self.module, &self.names)?;
            let result = parse(&mut parser, run, job).and_then(|result| parser.end_of_run().map(|()| result));
            result.inspect_err(|_| _ = first_failure.fetch_min(run.span.start, Ordering::Relaxed))
        });
        results.into_iter().collect()
    }

    fn header(&mut self, name: &[u8]) -> Result<()> {
        let mut header = Header::default();
        self.each_definition(Section::Header, |parser| parser.header_line(&mut header))?;
        let (layout, span) = header.data_layout;
        let layout =
            DataLayout::parse(&if layout.is_empty() { upgrade::default_data_layout(&header.triple) } else { layout });
        let cx = &mut self.module.cx;
        cx.set_data_layout(layout.map_err(|error| Error::invalid(error.to_string(), span))?);
        cx.identifier = name.into();
        cx.source_filename = header.source_filename.unwrap_or_else(|| name.into());
        (cx.triple, cx.module_asm) = (header.triple, header.module_asm);
        Ok(())
    }

    /// Makes every named struct first, so that any type can refer to any other.
    fn types(&mut self) -> Result<()> {
        // The rest of each definition, which is parsed once all names are known.
        let mut definitions: Vec<(Name<'static>, Span, Option<Type>, Span)> = Vec::new();
        self.each_definition(Section::Types, |parser| {
            if parser.input.peek() != b'%' {
                return Err(parser.unexpected_definition());
            }
            let span = parser.next_token();
            let name = parser.type_definition_head()?.into_owned();
            let record = (parser.at_struct_body() || parser.input.at_keyword("opaque")).then(|| match &name {
                Name::Text(text) if !text.is_empty() => parser.cx.create_named_struct(Some(parser.cx.symbol(text))),
                _ => parser.cx.create_named_struct(None),
            });
            let start = parser.input.offset();
            parser.input.skip_to_type_definition();
            definitions.push((name, span, record, start..parser.input.offset()));
            Ok(())
        })?;
        let define = |names: &mut Names, name: &Name<'static>, span: &Span, ty| {
            names.types.insert(name.clone(), ty).map_err(|_| Error::redefined(name.spelled('%'), span.clone()))
        };
        for (name, span, record, _) in &definitions {
            record.map(|record| define(&mut self.names, name, span, record)).transpose()?;
        }
        let mut types = Vec::with_capacity(definitions.len());
        let mut rest = &definitions[..];
        for run in self.outline.runs_of(Section::Types) {
            let text = self.source.read(run.span.clone(), &mut self.worker.buffer)?;
            while let Some((name, span, record, body)) = rest.first().filter(|it| it.1.start < run.span.end) {
                let input = Cursor::new(&text[body.start - run.span.start..body.end - run.span.start], body.start);
                let mut parser = Parser::new(input, &self.module.cx, &self.names, &mut self.worker.cache);
                let ty = parser.type_definition_body(*record).map_err(|error| {
                    let is_later = |name: &str| rest.iter().any(|later| later.0.spelled('%') == name);
                    let is_early = matches!(error.kind(), ErrorKind::Undefined { name, .. } if is_later(name));
                    let message = "only a struct can be used before its definition";
                    if is_early { Error::invalid(message, error.span()) } else { error }
                })?;
                parser.end_of_run()?;
                if record.is_none() {
                    define(&mut self.names, name, span, ty)?;
                }
                types.push((ty, span));
                rest = &rest[1..];
            }
        }
        let mut measures = TypeMeasures::default();
        types.into_iter().try_for_each(|(ty, span)| measures.check(&self.module.cx, ty, span))
    }

    fn comdats(&mut self) -> Result<()> {
        let mut comdats = Vec::new();
        self.each_definition(Section::Comdats, |parser| {
            if parser.input.peek() != b'$' {
                return Err(parser.unexpected_definition());
            }
            let span = parser.next_token();
            let (name, selection) = parser.comdat_definition()?;
            comdats.push((name.into_owned(), selection, span));
            Ok(())
        })?;
        self.names.comdats = NameTable::with_capacity(comdats.len());
        for (name, selection, span) in comdats {
            let cx = &mut self.module.cx;
            let Name::Text(text) = &name else { continue };
            let id = cx.add_comdat(Comdat { name: cx.symbol(text), selection });
            let spelled = |earlier: lapidary_ir::ComdatId| Name::Text(cx.bytes(cx[earlier].name).into()).spelled('$');
            self.names.comdats.insert(name, id).map_err(|earlier| Error::redefined(spelled(earlier), span))?;
        }
        Ok(())
    }

    fn attribute_groups(&mut self) -> Result<()> {
        let mut groups = FxHashMap::default();
        self.each_definition(Section::AttributeGroups, |parser| {
            if !parser.input.at_keyword("attributes") {
                return Err(parser.unexpected_definition());
            }
            let (number, set) = parser.attribute_group()?;
            groups.insert(number, set);
            Ok(())
        })?;
        self.names.attribute_groups = groups;
        Ok(())
    }

    /// Adds each global with its name alone. Their ids are their positions in the outline.
    fn declare_globals(&mut self, spaces: Option<&[u32]>) -> Result<()> {
        let (cx, heads) = (&mut self.module.cx, &self.outline.globals);
        self.names.globals = NameTable::with_capacity(heads.len());
        self.names.spaces_are_known = spaces.is_some();
        let mut next_number = 0;
        for (index, head) in heads.iter().enumerate() {
            let (kind, default_space) = match head.is_function {
                true => (GlobalKind::Function(Function::default()), cx.data_layout().program_address_space()),
                false => (GlobalKind::Variable(Variable::default()), 0),
            };
            let mut global = Global::new(Type::VOID, kind);
            global.address_space = spaces.map_or(default_space, |spaces| spaces[index]);
            self.assumed_spaces.push(global.address_space);
            let (name, text) = match &head.name {
                Name::Text(text) if !text.is_empty() => (head.name.clone(), &**text),
                Name::Number(number) if *number < next_number => {
                    return Err(Error::invalid(
                        format!("this must be numbered {next_number} or higher"),
                        head.span.clone(),
                    ));
                }
                unnamed => {
                    let number = if let Name::Number(number) = unnamed { *number } else { next_number };
                    next_number = number.saturating_add(1);
                    (Name::Number(number), &[][..])
                }
            };
            self.names.globals.insert(name, GlobalId::from_index(index)).map_err(|earlier| {
                let error = Error::redefined(head.name.spelled('@'), head.span.clone());
                error.with_related(heads[earlier.index()].span.clone(), "first defined here")
            })?;
            cx.add_global(text, global).expect("the name was just found to be new");
        }
        Ok(())
    }

    /// The address space of every global, if some reference may have been read with a wrong one.
    fn unforeseen_spaces(&self) -> Option<Vec<u32>> {
        let ids = (0..self.assumed_spaces.len()).map(GlobalId::from_index);
        let spaces: Vec<u32> = ids.map(|id| self.module.cx[id].address_space).collect();
        (spaces != self.assumed_spaces || self.names.space_is_in_doubt.load(Ordering::Relaxed)).then_some(spaces)
    }

    /// Reads the numbered metadata nodes, and gives their spans if those are wanted.
    fn nodes(&mut self) -> Result<Vec<Span>> {
        let _span = tracing::debug_span!("metadata").entered();
        self.names.nodes = NodeNumbers::new(&self.outline.nodes);
        self.names.inline_nodes = Some(Default::default());
        let mut nodes = vec![Node::default(); self.outline.nodes.len()];
        let mut rest = &mut nodes[..];
        let runs = self.outline.runs_of(Section::Nodes);
        let jobs = runs.map(|run| (run, rest.split_off_mut(..run.defines.len()).expect("runs share out the nodes")));
        let spans = self.in_parallel(jobs.collect(), |parser, run, slots| {
            let mut spans = Vec::new();
            for (index, slot) in run.defines.clone().zip(slots) {
                let start = parser.input.offset();
                *slot = parser.node_definition(NodeId::from_index(index))?;
                if self.names.maps_source {
                    spans.push(parser.input.span_from(start));
                }
            }
            Ok(spans)
        })?;
        let mut inline: Vec<_> =
            self.names.inline_nodes.take().map(|it| it.take()).unwrap_or_default().into_iter().collect();
        inline.sort_unstable_by_key(|&(_, id)| id);
        let inline_offsets: Vec<_> = inline.iter().map(|&((_, offset), _)| offset).collect();
        nodes.reserve_exact(inline.len());
        nodes.extend(inline.into_iter().map(|((node, _), _)| node));
        *self.module.cx.nodes_mut() = nodes;
        self.names.nodes.merged = uniquing::merge_equal_nodes(&mut self.module.cx, &inline_offsets);
        Ok(spans.concat())
    }

    fn named_metadata(&mut self) -> Result<()> {
        let (mut all, mut positions) = (Vec::new(), FxHashMap::default());
        self.each_definition(Section::NamedMetadata, |parser| {
            let named = parser.named_metadata()?;
            match *positions.entry(named.name).or_insert(all.len()) {
                position if position == all.len() => all.push(named),
                position => all[position].nodes.extend(named.nodes),
            }
            Ok(())
        })?;
        self.module.cx.named_metadata = all;
        Ok(())
    }

    fn globals(&mut self, mut map: Option<&mut SourceMap>) -> Result<BlockFinder> {
        let _span = tracing::debug_span!("globals").entered();
        let runs = self.outline.runs_of(Section::Globals).map(|run| (run, ())).collect();
        let results = self.in_parallel(runs, |parser, run, ()| {
            let mut globals = Vec::with_capacity(run.defines.len());
            for id in run.defines.clone().map(GlobalId::from_index) {
                globals.push((id, parser.global_definition(id)?));
            }
            Ok(globals)
        })?;
        let mut blocks = BlockFinder::default();
        for globals in results {
            for (id, (global, definition)) in globals {
                self.module.cx[id] = global;
                if let Some(Definition { body, block_numbers, spans }) = definition {
                    self.module.set_body(body);
                    blocks.numbers[id] = block_numbers;
                    if let Some(map) = &mut map {
                        map.instructions[id] = spans;
                    }
                }
            }
        }
        Ok(blocks)
    }
}
