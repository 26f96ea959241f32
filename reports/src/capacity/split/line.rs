//! A least-squares line, with the 95% interval of its slope.

/// A line through fewer points has no error to speak of.
pub(super) const LEAST_POINTS: usize = 4;

pub(super) struct RisingLine {
    pub mean_x: f64,
    pub mean_y: f64,
    pub slope: f64,
    pub error: f64,
}

impl RisingLine {
    /// `None` unless the points clearly rise.
    pub fn through(points: &[(f64, f64)]) -> Option<Self> {
        if points.len() < LEAST_POINTS {
            return None;
        }
        let sum =
            |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|p| term(p.0, p.1)).sum::<f64>();
        let count = points.len() as f64;
        let (mean_x, mean_y) = (sum(&|x, _| x) / count, sum(&|_, y| y) / count);
        let spread = sum(&|x, _| (x - mean_x).powi(2));
        let slope = sum(&|x, y| (x - mean_x) * (y - mean_y)) / spread;
        let freedom = count - 2.0;
        let residue = sum(&|x, y| (y - mean_y - slope * (x - mean_x)).powi(2));
        // Student's t at 97.5%, by the first terms of its Cornish-Fisher expansion.
        let t = 1.96 + 2.37 / freedom + 2.82 / freedom.powi(2) + 2.56 / freedom.powi(3);
        let error = t * (residue / freedom / spread).sqrt();
        // Beyond rounding, x must vary and y must rise with it.
        let least_rise = (slope - error) * (spread / count).sqrt();
        (spread / count >= 1e-6 && least_rise >= 1e-9 * mean_y.max(1e-9)).then_some(Self {
            mean_x,
            mean_y,
            slope,
            error,
        })
    }

    /// Where it reaches a height: at the soonest, and at the latest.
    pub fn reaches(&self, y: f64) -> [f64; 2] {
        [self.slope + self.error, self.slope - self.error]
            .map(|slope| self.mean_x + (y - self.mean_y) / slope)
    }
}
