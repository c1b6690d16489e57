//! Reads of `picture` and writes to `canvas`.

use super::Generator;

/// Coordinates that must lie within the image.
fn inside(image: &str, column: &str, row: &str) -> String {
    format!(
        "(int2)(`inside(`{column}`, get_image_width({image}))`, \
         `inside(`{row}`, get_image_height({image}))`)"
    )
}

impl Generator {
    pub(super) fn image_statement(&mut self) -> String {
        if self.random.one_in(3) {
            return self.image_write();
        }
        let pixel = self.image_read();
        if self.random.one_in(3) {
            self.access(&format!("{pixel}.x"))
        } else {
            format!("sum += {pixel}.y;\n")
        }
    }

    fn image_read(&mut self) -> String {
        let column = self.index();
        let row = self.index_below(3);
        let within = inside("picture", &column, &row);
        let anywhere = format!("(int2)({column}, {row})");
        let (sampler, at) = match self.random.below(8) {
            0..3 => return format!("read_imagei(picture, {within})"),
            3 | 4 => (self.sampler("NONE"), within),
            5 => (self.sampler("CLAMP_TO_EDGE"), anywhere),
            6 => ("how".to_owned(), anywhere),
            _ => {
                let column = self.float(1);
                return format!(
                    "read_imagei(picture, how, (float2)(`convertible(`{column}`)`, 0.5f))"
                );
            }
        };
        if self.random.one_in(3) {
            self.declare(
                "int4 pixel(read_only image2d_t image, sampler_t how, int2 at) { \
                 return read_imagei(image, how, at); }",
            );
            format!("pixel(picture, {sampler}, {at})")
        } else {
            format!("read_imagei(picture, {sampler}, {at})")
        }
    }

    fn sampler(&mut self, addressing: &str) -> String {
        self.declare(&format!(
            "const sampler_t {addressing} = CLK_NORMALIZED_COORDS_FALSE | \
             CLK_ADDRESS_{addressing} | CLK_FILTER_NEAREST;"
        ));
        addressing.to_owned()
    }

    /// Each work-item has a column of its own.
    fn image_write(&mut self) -> String {
        let row = self.index_below(3);
        let at = inside("canvas", "i", &row);
        let value = self.leaf();
        let test = self.pick(&["", "if (i < n) ", "if (i < get_image_width(canvas)) "]);
        format!("{test}write_imagei(canvas, {at}, (int4)({value}, sum, 2, 3));\n")
    }
}
