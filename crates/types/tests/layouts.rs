//! Seeded random memref types, against a list of their elements.

use fastrand::Rng;
use spirvify_types::{Element, MemRefLayout, MemRefType, Slots, VectorType};

#[test]
fn the_extent_is_one_past_the_furthest_element() {
    let mut random = Rng::with_seed(0);
    for _ in 0..2000 {
        let shape: Vec<_> = (0..random.usize(..4)).map(|_| random.usize(..5)).collect();
        let strides: Vec<_> = shape.iter().map(|_| random.i64(-9..10)).collect();
        let offset = random.i64(200..300);

        let mut positions = vec![offset];
        for (&size, &stride) in shape.iter().zip(&strides) {
            let along = |start| (0..size as i64).map(move |index| start + index * stride);
            positions = positions.into_iter().flat_map(along).collect();
        }

        let mut ty = MemRefType::dense(VectorType::new(Element::F32, &[]), &shape);
        assert_eq!(ty.extent(), Some(positions.len() as i128), "{ty:?}");
        ty.layout = MemRefLayout {
            offset: Some(offset),
            strides: strides.into_iter().map(Some).collect(),
            is_identity: false,
        };
        let end = positions.iter().max().map_or(0, |last| last + 1);
        assert_eq!(ty.extent(), Some(end.into()), "{ty:?}");
    }
}

#[test]
fn an_integer_of_any_width_fits_its_slot_and_no_slot_straddles_a_word() {
    let mut random = Rng::with_seed(1);
    for _ in 0..2000 {
        let width = random.u32(1..400);
        let lanes: Vec<_> = (0..random.usize(..3)).map(|_| random.usize(1..9)).collect();
        let slots = Slots::of(&VectorType::new(Element::Int(width), &lanes));

        assert!(slots.bits >= width, "{slots:?}");
        let tiles_words = 32_u32.is_multiple_of(slots.bits) || slots.bits.is_multiple_of(32);
        assert!(tiles_words, "{slots:?}");
        assert!(slots.count() >= lanes.iter().product(), "{slots:?}");
    }
}
