//! A linear map's axes, with the names of the columns that they weigh.

use crate::failure::Result;
use crate::front_end::Context;
use crate::setting::Setting;
use crate::text::TextTable;
use dimloss::note::significant;
use dimloss::{Dataset, LinearAxis, Matrix, linear_axes, note};
use dimloss_report::words::{listed, variance_share};
use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};

/// A line of text gives the shares of this many axes.
const LISTED_AXES: usize = 6;
/// A line of text gives this many of an axis's loadings.
const LISTED_LOADINGS: usize = 3;

/// In the public JSON this is `[{share, loadings: {column: weight}}]`.
#[derive(Clone, Debug)]
pub struct NamedAxes {
    pub axes: Vec<LinearAxis>,
    /// A name for each loading, no two alike.
    pub columns: Vec<String>,
}

impl NamedAxes {
    pub(crate) fn new(axes: Vec<LinearAxis>, data: &Dataset) -> Self {
        let mut columns = IndexSet::new();
        for name in data.feature_names() {
            let mut candidates =
                std::iter::once(name.clone()).chain((2..).map(|copy| format!("{name} ({copy})")));
            let unused = candidates.find(|candidate| !columns.contains(candidate));
            columns.extend(unused);
        }
        Self { axes, columns: columns.into_iter().collect() }
    }

    /// The axes of a map that was made elsewhere, if it is linear. The front end is warned if the map was made
    /// from other columns than those whose variance is shared out.
    pub(crate) fn of_given_map(
        data: &Dataset,
        name: &str,
        map: &Matrix,
        context: &Context,
    ) -> Result<Option<Self>> {
        let Some(axes) = linear_axes(data, map, &context.run)? else { return Ok(None) };
        if axes.iter().all(|axis| axis.suggests_standardising) {
            let warning = note!(
                "it is a PCA of the standardised columns, but its shares are those of the columns as they are; add {}",
                Setting::Scale.word("standard")
            );
            context.warnings(name, &[warning.spelt(context.spelling)]);
        }
        Ok(Some(Self::new(axes, data)))
    }

    /// The clause that gives each axis's share of the variance.
    pub fn shares(&self) -> String {
        let shares = || self.axes.iter().map(|axis| axis.share);
        let (first, total) =
            (listed(shares().take(LISTED_AXES).map(variance_share)), variance_share(shares().sum()));
        match self.axes.len() {
            1 => format!("the axis holds {first} of the variance"),
            ..=LISTED_AXES => format!("the axes hold {first} of the variance, {total} in all"),
            all => format!(
                "the first {LISTED_AXES} axes hold {first} of the variance, and all {all} hold {total}"
            ),
        }
    }

    /// The shares in a sentence, over a table of the first axes' greatest loadings.
    pub(crate) fn table(&self) -> String {
        let mut table = TextTable::default();
        table.row(["axis", "variance", "greatest loadings"].map(String::from));
        for (axis, number) in self.axes.iter().zip(1..=LISTED_AXES) {
            table.row([number.to_string(), variance_share(axis.share), self.greatest_loadings(axis)]);
        }
        format!("The map is linear: {}.\n{table}", self.shares())
    }

    /// The columns of greatest weight, as in "area +0.85, radius -0.52".
    fn greatest_loadings(&self, axis: &LinearAxis) -> String {
        let mut loadings: Vec<(&String, f64)> =
            self.columns.iter().zip(axis.loadings.iter().copied()).collect();
        loadings.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let shown = loadings
            .iter()
            .take(LISTED_LOADINGS)
            .filter(|(_, weight)| weight.abs() > 0.01 * loadings[0].1.abs());
        let text = |&(name, weight): &(&String, f64)| {
            format!("{name} {}{}", if weight > 0.0 { "+" } else { "" }, significant(weight, 2))
        };
        Vec::from_iter(shown.map(text)).join(", ")
    }
}

impl Serialize for NamedAxes {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Axis<'a> {
            share: f64,
            loadings: IndexMap<&'a String, &'a f64>,
        }
        let named = self.axes.iter().map(|axis| Axis {
            share: axis.share,
            loadings: self.columns.iter().zip(&axis.loadings).collect(),
        });
        serializer.collect_seq(named)
    }
}
