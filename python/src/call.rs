//! One call of a Python function: its tables and keywords, and the front end that its request runs with.

use crate::bridges::Bridge;
use crate::convert::PyFrame;
use crate::errors::raised;
use crate::keywords::Keywords;
use crate::spelling::{KEYWORDS, literal, string};
use crate::supervisor::{Caller, supervise};
use dimloss::Run;
use dimloss::hosting::Executor;
use dimloss::note::Spelling;
use dimloss_app::{EmbedCall, FrontEnd, Severity};
use dimloss_io::Source;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use std::cell::RefCell;
use std::sync::Arc;

/// The fields of `dimloss._request.Source`.
#[derive(FromPyObject)]
struct PySource<'py> {
    expression: String,
    name: Option<String>,
    /// A path, or a `Frame`.
    table: Bound<'py, PyAny>,
}

impl PySource<'_> {
    fn copied(&self) -> PyResult<Source> {
        if self.table.is_instance_of::<PyString>() {
            return Ok(Source::new(self.table.extract()?).named(self.name.clone()));
        }
        let frame = self.table.extract::<PyFrame>()?.copied(self.table.py())?;
        Ok(Source::held(self.name.as_ref().unwrap_or(&self.expression).clone(), frame))
    }
}

/// The attributes of `dimloss._request.Request`.
#[derive(FromPyObject)]
pub struct Call<'py> {
    keywords: Bound<'py, PyDict>,
    data: Vec<PySource<'py>>,
    maps: Vec<PySource<'py>>,
    /// Whether the labels came as an array, which a printed call cannot spell out.
    has_label_array: bool,
    /// Which of an AnnData's arrays is the data.
    use_rep: Option<String>,
    /// The adapter of the user's executor, if there is one.
    dispatcher: Option<Bound<'py, PyAny>>,
    /// The user's own measures, if there are any.
    measures: Option<Bound<'py, PyAny>>,
    progress: Option<Bound<'py, PyAny>>,
    /// Receives the notes and warnings.
    notes: Bound<'py, PyList>,
}

/// Hands a part of a run's work to an executor: [`Run::cells_on`] or [`Run::rows_on`].
type Distribute = fn(Run, Arc<dyn Executor>) -> Run;

impl Call<'_> {
    pub fn keywords(&self) -> PyResult<Keywords> {
        Keywords::new(&self.keywords)
    }

    pub fn datasets(&self) -> PyResult<Vec<Source>> {
        self.data.iter().map(PySource::copied).collect()
    }

    pub fn maps(&self) -> PyResult<Vec<Source>> {
        self.maps.iter().map(PySource::copied).collect()
    }

    pub fn only_dataset(&self) -> PyResult<Source> {
        only(&self.data)
    }

    pub fn only_map(&self) -> PyResult<Source> {
        only(&self.maps)
    }

    /// Does `work` on a thread of its own, once every keyword has been taken.
    pub fn run<T: Send + 'static>(
        &self,
        keywords: &Keywords,
        distribute: Option<Distribute>,
        work: impl FnOnce(&PythonFrontEnd) -> dimloss_app::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        keywords.finish()?;
        let dispatcher = self.dispatcher.clone().map(Bound::unbind);
        let measures = self.measures.clone().map(Bound::unbind);
        let expressions = self.data.iter().map(|data| data.expression.clone()).collect();
        let (has_label_array, use_rep) = (self.has_label_array, self.use_rep.clone());
        let (output, notes) = supervise(self.notes.py(), self.progress.as_ref(), move |caller| {
            let executor = distribute.zip(dispatcher.map(|dispatcher| Bridge::new(dispatcher, &caller)));
            let measures = measures.map(|measures| Bridge::new(measures, &caller));
            let front_end = PythonFrontEnd {
                caller,
                executor,
                measures,
                expressions,
                has_label_array,
                use_rep,
                notes: RefCell::default(),
            };
            Ok((work(&front_end).map_err(raised)?, front_end.notes.into_inner()))
        })?;
        notes.into_iter().try_for_each(|note| self.notes.append(note))?;
        Ok(output)
    }
}

fn only(sources: &[PySource]) -> PyResult<Source> {
    let [source] = sources else { return Err(PyValueError::new_err("one table is needed")) };
    source.copied()
}

pub struct PythonFrontEnd {
    pub caller: Caller,
    executor: Option<(Distribute, Arc<Bridge>)>,
    measures: Option<Arc<Bridge>>,
    /// How the user's code names each data set.
    expressions: Vec<String>,
    has_label_array: bool,
    use_rep: Option<String>,
    notes: RefCell<Vec<String>>,
}

impl FrontEnd for PythonFrontEnd {
    fn spelling(&self) -> Spelling {
        KEYWORDS
    }

    fn equip(&self, run: Run) -> Run {
        let run =
            self.measures.iter().fold(self.caller.equip(run), |run, own| run.custom_measures(own.clone()));
        match &self.executor {
            Some((distribute, executor)) => distribute(run, executor.clone()),
            None => run,
        }
    }

    /// Notes and warnings alike become a `DimlossWarning`, once the work is done.
    fn tell(&self, _: Severity, message: String) {
        self.notes.borrow_mut().push(message);
    }

    fn prints_results(&self) -> bool {
        false
    }

    fn spell_embed(&self, call: &EmbedCall) -> String {
        let keyword = |(name, value): &(&str, _)| match *name {
            "label" if self.has_label_array => ", label=labels".into(),
            _ => format!(", {name}={}", literal(value)),
        };
        let use_rep = self.use_rep.iter().map(|key| format!(", use_rep={}", string(key)));
        let keywords: String = use_rep.chain(call.input.iter().chain(&call.run).map(keyword)).collect();
        let (data, method) = (&self.expressions[call.dataset], string(call.method));
        format!("dimloss.embed({data}, {method}, dims={}{keywords})", call.dims)
    }
}
