//! The options that messages name.

dimloss::settings! {
    /// The options that this crate's messages name.
    Setting {
        Arrows = "arrows",
        Axes = "axes",
        Color = "color",
        Figures = "figures",
        Map = "map",
        MapColumns = "map_columns",
        Metric = "metric",
        Output = "output",
        Pointwise = "pointwise",
        Prepare = "prepare",
        Report = "report",
        Save = "save",
        Scale = "scale",
        Width = "width",
    }
}

/// Every option that a message of any crate may name. Each front end tests that it has them all.
pub fn setting_names() -> std::collections::BTreeSet<&'static str> {
    let library = dimloss::note::Setting::ALL.iter().map(|setting| setting.name());
    let io = dimloss_io::Setting::ALL.iter().map(|setting| setting.name());
    library.chain(io).chain(Setting::ALL.iter().map(|setting| setting.name())).collect()
}
