use maud::{Markup, html};

/// A drawing that needs no style sheet. Its ink is the current color, so that a page can turn it light.
pub(crate) struct Picture {
    pub(crate) width: f64,
    pub(crate) height: f64,
    pub(crate) content: Markup,
}

impl Picture {
    /// As an element of a page, or as a whole file. `label` stands for it where it cannot be seen.
    pub(crate) fn svg(&self, label: &str) -> Markup {
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(self.width) height=(self.height) viewBox={ "0 0 " (self.width) " " (self.height) }
                color="#1f2933" fill="currentColor" font-family="system-ui, sans-serif" font-size="12" role="img" aria-label=(label) {
                (self.content)
            }
        }
    }
}
