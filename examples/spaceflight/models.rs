//! The rocket, its flame and its parachute, the stages that it drops, and the pad.

use core::f32::consts::FRAC_PI_2;

use bevy::{light::NotShadowCaster, prelude::*};
use bevy_orrery::{prelude::*, ship::Part};

use crate::Ship;

/// The radius of each craft in metres, which is how far its base is from its centre.
const RADIUS: f32 = 3.0;

/// The length and the radius of each stage, in metres.
const STAGES: [(f32, f32); 3] = [(10.0, 1.3), (4.5, 1.3), (2.4, 1.3)];

pub fn plugin(app: &mut App) {
    app.add_observer(build).add_systems(Update, animate);
}

/// A piece of the rocket, which is shown while this holds.
#[derive(Component, Clone, Copy)]
enum Piece {
    /// The stage with this index is still on. The capsule has the index after the last.
    Stage(usize),
    Flame,
    Parachute,
}

fn build(
    appeared: On<Appeared>,
    names: Query<&Name>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    (mut view, mut commands): (Single<&mut View, With<MainView>>, Commands),
) -> Result {
    let name = names.get(appeared.entity)?.as_str();
    let flame = StandardMaterial {
        unlit: true,
        fog_enabled: false,
        alpha_mode: AlphaMode::Add,
        ..Color::srgba(1.0, 0.55, 0.2, 0.7).into()
    };
    let [white, dark, red, concrete] =
        [(0.92, 0.92, 0.9), (0.14, 0.14, 0.16), (0.85, 0.25, 0.1), (0.55, 0.54, 0.52)].map(
            |(red, green, blue)| {
                materials.add(StandardMaterial {
                    cull_mode: None,
                    ..Color::srgb(red, green, blue).into()
                })
            },
        );
    let flame = materials.add(flame);
    // Models are made in metres with +Y up, and a craft's nose is its +X.
    let base = Transform::from_xyz(-1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(-FRAC_PI_2));
    let model =
        commands.spawn((base.with_scale(Vec3::splat(1.0 / RADIUS)), Visibility::default())).id();
    let mut add = |piece: Option<Piece>, shapes: Vec<(Mesh, &Handle<StandardMaterial>, Vec3)>| {
        let mut group =
            commands.spawn((ChildOf(model), Transform::default(), Visibility::default()));
        piece.into_iter().for_each(|piece| _ = group.insert(piece));
        for (mesh, paint, at) in shapes {
            let looks = (
                Mesh3d(meshes.add(mesh)),
                MeshMaterial3d(paint.clone()),
                Transform::from_translation(at),
            );
            if *paint == flame {
                group.with_child((looks, NotShadowCaster))
            } else {
                group.with_child(looks)
            };
        }
    };
    let tube = |radius_bottom, radius_top, height| {
        Mesh::from(ConicalFrustum { radius_bottom, radius_top, height })
    };
    let block = |x, y, z| Mesh::from(Cuboid::new(x, y, z));
    let around = |mesh: Mesh| {
        (0..4_u8).map(move |step| {
            mesh.clone().rotated_by(Quat::from_rotation_y(FRAC_PI_2 * f32::from(step)))
        })
    };
    let stage = |index: usize, base: f32| {
        let ((length, radius), at) = (STAGES[index], |height: f32| Vec3::Y * (base + height));
        let fin = block(1.5, if index == 0 { 1.6 } else { 0.14 }, 0.12)
            .rotated_by(Quat::from_rotation_z(-0.8));
        let fins = around(fin.translated_by(Vec3::X * (radius + 0.3))).filter(|_| index != 1);
        let body = [
            (tube(0.6 * radius, 0.3 * radius, 0.7), &dark, at(0.35)),
            (tube(radius, radius, length - 0.7), &white, at(length / 2.0 + 0.35)),
            (
                tube(1.01 * radius, 1.01 * radius, 0.5),
                if index == 1 { &red } else { &dark },
                at(length - 0.24),
            ),
        ];
        body.into_iter()
            .chain(fins.map(|fin| {
                (
                    fin,
                    if index == 0 { &red } else { &dark },
                    at(if index == 0 { 1.3 } else { 0.55 }),
                )
            }))
            .collect()
    };

    if name == "Ship" {
        (0..STAGES.len()).for_each(|index| add(Some(Piece::Stage(index)), stage(index, 0.0)));
        let capsule = vec![
            (tube(1.3, 0.45, 2.0), &white, Vec3::Y),
            (tube(0.45, 0.1, 0.6), &red, Vec3::Y * 2.3),
        ];
        add(Some(Piece::Stage(STAGES.len())), capsule);
        add(
            Some(Piece::Flame),
            [(0.75, 9.0), (0.55, 5.5), (0.35, 3.0)]
                .map(|(wide, long)| (tube(0.0, wide, long), &flame, Vec3::Y * -long / 2.0))
                .into(),
        );
        let canopy = [
            (tube(6.0, 5.0, 1.8), &red, 14.9),
            (tube(5.0, 3.0, 1.4), &white, 16.5),
            (tube(3.0, 0.3, 0.6), &red, 17.5),
        ];
        let cord = block(0.05, 12.9, 0.05)
            .rotated_by(Quat::from_rotation_z(-0.48))
            .translated_by(Vec3::X * 3.0);
        let shapes = canopy.into_iter().chain(around(cord).map(|cord| (cord, &white, 8.3)));
        add(
            Some(Piece::Parachute),
            shapes.map(|(mesh, paint, height)| (mesh, paint, Vec3::Y * height)).collect(),
        );
        commands.entity(appeared.entity).insert(Ship);
        if view.focus() != Some(appeared.entity) {
            view.set_focus(appeared.entity);
            view.set_scale(0.7)?;
        }
    } else if let Some(number) = name.strip_prefix("Ship stage ") {
        let index = number.parse::<usize>()? - 1;
        add(None, stage(index, -STAGES[index].0));
    } else if name == "Pad" {
        let mut shapes = vec![(tube(10.0, 7.5, 3.0), &concrete, Vec3::new(0.0, -1.1, -1.0))];
        shapes.extend(
            around(block(0.2, 19.0, 0.2).translated_by(Vec3::new(0.9, 0.0, 0.9)))
                .map(|post| (post, &red, Vec3::new(0.0, 9.5, -5.0))),
        );
        shapes.extend((1..=8_u8).map(|floor| {
            (block(2.1, 0.15, 2.1), &dark, Vec3::new(0.0, 2.37 * f32::from(floor), -5.0))
        }));
        add(None, shapes);
    } else {
        commands.entity(model).despawn();
        return Ok(());
    }
    commands
        .entity(appeared.entity)
        .insert((ScaleToRadius, Visibility::default()))
        .add_child(model);
    Ok(())
}

/// Stacks the stages that are left, and shows the flame and the parachute.
fn animate(
    ship: Single<Entity, With<Ship>>,
    (gravity, time): (Res<OrbitalGravity>, Res<Time<Real>>),
    mut pieces: Query<(&Piece, &mut Transform, &mut Visibility)>,
) {
    let Some(body) = gravity.body(*ship) else { return };
    let (vessel, throttle) = (body.vessel(), body.throttle() as f32);
    let first = vessel.next_stage().map_or(STAGES.len(), |stage| stage as usize - 1);
    let base = |index: usize| STAGES[first.min(index)..index].iter().map(|stage| stage.0).sum();
    for (piece, mut transform, mut visibility) in &mut pieces {
        let is_shown = match *piece {
            Piece::Stage(index) => {
                transform.translation.y = base(index);
                index >= first
            }
            Piece::Flame => {
                let flicker = 1.0 + 0.08 * ops::sin(70.0 * time.elapsed_secs());
                transform.scale.y = throttle.sqrt() * flicker * (1.0 - 0.3 * first as f32);
                body.engine_force().length() > 0.0
            }
            Piece::Parachute => {
                transform.translation.y = base(STAGES.len());
                vessel.parts().iter().filter_map(Part::parachute).any(|it| it.is_open())
            }
        };
        *visibility = if is_shown { Visibility::Inherited } else { Visibility::Hidden };
    }
}
