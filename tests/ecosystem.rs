//! The features that connect to other crates.

#![cfg(any(
    feature = "glam",
    feature = "image",
    feature = "log",
    feature = "mint",
    feature = "ndarray",
    feature = "num-complex"
))]

use cl_kernel::{Device, cl_kernel};

#[cfg(feature = "ndarray")]
mod arrays {
    use super::*;
    use ndarray::{Array2, array, s};

    cl_kernel! {
        kernel void add_row_number(global int* table) {
            table[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 100 * get_global_id(1);
        }
    }

    #[test]
    fn kernels_see_row_major_order_whatever_the_layout() -> cl_kernel::Result<()> {
        let (device, table) = (Device::best()?, array![[1, 2, 3], [4, 5, 6]]);
        for view in [
            table.view(),
            table.t(),
            table.slice(s![..;-1, ..;2]),
            table.slice(s![..0, ..]),
        ] {
            let mut buffer = device.upload_array(&view)?;
            device.launch([view.ncols(), view.nrows()], add_row_number(&mut buffer))?;
            let expected = Array2::from_shape_fn(view.dim(), |at| view[at] + 100 * at.0 as i32);
            assert_eq!(buffer.to_array(view.dim())?, expected);
        }
        Ok(())
    }

    #[test]
    fn a_shape_must_fit() -> cl_kernel::Result<()> {
        let error = Device::best()?
            .zeros::<f32>(6)?
            .to_array((2, 2))
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "the shape [2, 2] does not fit 6 elements"
        );
        Ok(())
    }
}

#[cfg(feature = "image")]
mod pictures {
    use super::*;
    use cl_kernel::{Image2d, Unorm};
    use image::{Rgba, RgbaImage};

    cl_kernel! {
        kernel void swap_red_and_blue(read_only image2d_t input, write_only image2d_t output) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(output, at, read_imagef(input, at).zyxw);
        }
    }

    #[test]
    fn rows_and_channels_keep_their_places() -> cl_kernel::Result<()> {
        let device = Device::best()?;
        let input = Image2d::from_picture(
            &device,
            &RgbaImage::from_fn(7, 3, |x, y| Rgba([x as u8, y as u8, 200, 255])),
        )?;
        let mut output = Image2d::<[Unorm<u8>; 4]>::zeros(&device, [7, 3])?;
        device.launch(input.size(), swap_red_and_blue(&input, &mut output))?;
        assert_eq!(
            output.to_picture()?,
            RgbaImage::from_fn(7, 3, |x, y| Rgba([200, y as u8, x as u8, 255]))
        );
        Ok(())
    }

    #[test]
    fn an_empty_picture_is_an_error() -> cl_kernel::Result<()> {
        assert!(Image2d::from_picture(&Device::best()?, &RgbaImage::new(0, 0)).is_err());
        Ok(())
    }
}

#[cfg(any(feature = "glam", feature = "mint"))]
mod vectors {
    use super::*;
    use cl_kernel::Float3;

    cl_kernel! {
        kernel void cross_with(float3 right, global float3* vectors) {
            vectors[get_global_id(0)] = cross(vectors[get_global_id(0)], right);
        }
    }

    fn cross_on_device<V: From<Float3> + Into<Float3>>(
        left: [V; 2],
        right: V,
    ) -> cl_kernel::Result<Vec<V>> {
        let device = Device::best()?;
        let mut vectors = device.upload(&left.map(V::into))?;
        device.launch(vectors.len(), cross_with(right.into(), &mut vectors))?;
        Ok(vectors.to_vec()?.into_iter().map(V::from).collect())
    }

    #[cfg(feature = "glam")]
    #[test]
    fn glam_converts_both_ways() {
        let (left, right) = (
            [glam::Vec3::X, glam::vec3(1.0, 2.0, 3.0)],
            glam::vec3(4.0, 5.0, 7.0),
        );
        assert_eq!(
            cross_on_device(left, right).unwrap(),
            left.map(|vector| vector.cross(right))
        );
    }

    #[cfg(feature = "mint")]
    #[test]
    fn mint_converts_both_ways() {
        let [x, y, z] =
            [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(mint::Vector3::<f32>::from);
        assert_eq!(cross_on_device([x, y], y).unwrap(), [z, [0.0; 3].into()]);
    }
}

#[cfg(feature = "glam")]
mod glam_layouts {
    use super::*;
    use cl_kernel::{DeviceType, Program};
    use glam::{IVec2, Mat3A, Mat4, Quat, Vec2, Vec3A, Vec4, vec3a, vec4};

    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    pub struct Pose {
        basis: Mat3A,
        turn: Quat,
        origin: Vec3A,
        weights: Vec2,
        cell: IVec2,
    }

    cl_kernel! {
        #![cl(types(pose_t = Pose))]
        typedef struct { float3 basis[3]; float4 turn; float3 origin; float2 weights; int2 cell; } pose_t;

        kernel void place(pose_t pose, global float3* points) {
            float3 p = points[0];
            p = pose.basis[0] * p.x + pose.basis[1] * p.y + pose.basis[2] * p.z + pose.origin;
            points[0] = p * pose.weights.y + pose.turn.w + pose.cell.y;
        }

        kernel void transform(float16 m, global float4* points) {
            float4 p = points[get_global_id(0)];
            points[get_global_id(0)] = m.s0123 * p.x + m.s4567 * p.y + m.s89ab * p.z + m.scdef * p.w;
        }
    }

    #[test]
    fn a_struct_of_glams_types_stands_for_one_of_vectors() -> cl_kernel::Result<()> {
        let device = Device::best()?;
        let pose = Pose {
            basis: Mat3A::from_cols_array(&std::array::from_fn(|index| index as f32)),
            turn: Quat::from_xyzw(0.0, 0.0, 0.0, -1.0),
            origin: vec3a(10.0, 20.0, 30.0),
            weights: Vec2::new(0.0, 2.0),
            cell: IVec2::new(0, 100),
        };
        let point = vec3a(1.0, 2.0, 4.0);
        let mut points = device.upload(&[point])?;
        device.launch(1, place(pose, &mut points.cast_mut()?))?;
        let expected = (pose.basis * point + pose.origin) * 2.0 - 1.0 + 100.0;
        assert_eq!(points.to_vec()?, [expected]);
        Ok(())
    }

    #[test]
    fn a_matrix_is_its_columns() -> cl_kernel::Result<()> {
        let device = Device::best()?;
        let matrix = Mat4::from_cols_array(&std::array::from_fn(|index| index as f32));
        let host = [Vec4::Y, vec4(1.0, 2.0, 3.0, 4.0)];
        let mut points = device.upload(&host)?;
        device.launch(2, transform(matrix.into(), &mut points.cast_mut()?))?;
        assert_eq!(points.to_vec()?, host.map(|point| matrix * point));
        assert_eq!(Mat4::from(cl_kernel::Float16::from(matrix)), matrix);

        // A kernel that is found by name needs no cast.
        let text = "kernel void column(float16 m, global float4* out) { out[0] = m.s4567; }";
        let column = Program::from_source(text)?.kernel("column")?;
        device.launch(1, column.call((matrix, &mut points)))?;
        assert_eq!(points.to_vec()?[0], matrix.y_axis);
        Ok(())
    }
}

#[cfg(feature = "num-complex")]
mod complex {
    use super::*;
    use num_complex::Complex32;

    cl_kernel! {
        kernel void multiply(float2 w, global float2* all) {
            float2 z = all[get_global_id(0)];
            all[get_global_id(0)] = (float2)(z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x);
        }
    }

    #[test]
    fn a_complex_number_is_a_vector_of_two() -> cl_kernel::Result<()> {
        let device = Device::best()?;
        let host = [Complex32::new(1.0, 2.0), Complex32::new(-3.0, 0.5)];
        let factor = Complex32::new(4.0, -1.0);
        let mut all = device.upload(&host)?;
        device.launch(2, multiply(factor.into(), &mut all.cast_mut()?))?;
        assert_eq!(all.to_vec()?, host.map(|number| number * factor));
        assert_eq!(Complex32::from(cl_kernel::Float2::from(factor)), factor);
        Ok(())
    }

    #[test]
    fn a_launch_needs_the_vectors_alignment() -> cl_kernel::Result<()> {
        let device = Device::best()?;
        let mut floats = device.zeros::<f32>(3)?;
        let mut tail = floats.slice_mut(1..);
        let mut odd = tail.cast_mut::<Complex32>()?;
        let text = "kernel void clear(global float2* all) { all[0] = 0; }";
        let clear = cl_kernel::Program::from_source(text)?.kernel("clear")?;
        let error = device.launch(1, clear.call((&mut odd,))).unwrap_err();
        assert!(error.to_string().contains("not aligned to 8 bytes"));
        Ok(())
    }
}

#[cfg(feature = "log")]
mod events {
    use super::*;
    use std::process::Command;

    cl_kernel! {
        #![cl(program = COUNT)]
        kernel void count(global uint* numbers) {
            numbers[get_global_id(0)] = get_global_id(0);
        }
    }

    struct Printer;

    impl log::Log for Printer {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            println!("{} {}: {}", record.level(), record.target(), record.args());
        }

        fn flush(&self) {}
    }

    /// The logger and the cache's directory belong to a process, so the test runs itself again, twice.
    #[test]
    fn builds_cache_hits_and_launches_are_logged() -> cl_kernel::Result<()> {
        if std::env::var_os("PRINT_EVENTS").is_some() {
            log::set_logger(&Printer).unwrap();
            log::set_max_level(log::LevelFilter::Trace);
            let device = Device::best()?;
            COUNT.build(&device)?;
            let mut numbers = device.zeros(8)?;
            device.launch(8, count(&mut numbers))?;
            return device.finish();
        }
        let cache = tempfile::tempdir().unwrap();
        let [cold, warm] = [(); 2].map(|()| {
            let output = Command::new(std::env::current_exe().unwrap())
                .args(["--nocapture", "builds_cache_hits_and_launches_are_logged"])
                .env("PRINT_EVENTS", "1")
                .env("CL_KERNEL_CACHE", cache.path())
                .output()
                .unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        });
        assert!(
            cold.contains("INFO cl_kernel: built a program") && !cold.contains("from the cache"),
            "{cold}"
        );
        assert!(
            warm.contains("DEBUG cl_kernel: loaded a program") && !warm.contains("built a program"),
            "{warm}"
        );
        assert!(warm.contains("TRACE cl_kernel: launched `count`"), "{warm}");
        Ok(())
    }
}
