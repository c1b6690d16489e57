//! More elements than 32 bits can count.

use crate::common::*;
use cl_algorithms::*;

#[test]
#[ignore = "it needs 13 GiB on the device, in buffers of over 4 GiB"]
fn lengths_may_pass_32_bits() {
    in_each_shape(|device| {
        let len = (1 << 32) + 100_003;
        let late = len - 7;
        let mut x = device.zeros::<u8>(len).unwrap();
        x.fill(1).unwrap();
        x.slice_mut(5..6).fill(0).unwrap();
        x.slice_mut(late..=late).fill(9).unwrap();
        let total = (len - 1 + 8) as u8;

        assert_eq!(sum(&x).unwrap(), total);
        assert_eq!(argmax(&x).unwrap(), Some(late));
        let plus = Operator::new("a + b").unwrap();
        assert_eq!(reduce(&x, &plus).unwrap(), Some(total));

        let chosen = select(&x, &x).unwrap();
        assert_eq!(chosen.len(), len - 1);
        assert_eq!(chosen.slice(late - 2..=late).to_vec().unwrap(), [1, 9, 1]);

        let mut out = device.zeros(len).unwrap();
        inclusive_scan(&x, &mut out).unwrap();
        assert_eq!(out.slice(len - 1..).to_vec().unwrap(), [total]);
        exclusive_scan_with(&x, &mut out, 3, &plus).unwrap();
        assert_eq!(
            out.slice(len - 1..).to_vec().unwrap(),
            [total.wrapping_add(2)]
        );
    });
}
