// Each star is a soft dot at infinity. Its colour's alpha is its radius, in pixels of a view 720 high.

#import bevy_pbr::{mesh_functions::get_world_from_local, mesh_view_bindings::view}

struct Corner {
    @builtin(instance_index) instance: u32,
    @location(0) direction: vec3<f32>,
    @location(2) offset: vec2<f32>,
    @location(5) color: vec4<f32>,
}

struct Dot {
    @builtin(position) position: vec4<f32>,
    @location(0) offset: vec2<f32>,
    @location(1) color: vec3<f32>,
}

@vertex
fn vertex(corner: Corner) -> Dot {
    let direction = get_world_from_local(corner.instance) * vec4(corner.direction, 0.0);
    let centre = view.clip_from_world * direction;
    let pixels = corner.color.a * max(view.viewport.w / 720.0, 1.0);
    let spread = corner.offset * pixels * 2.0 / view.viewport.zw;
    // Depth is reversed, so this is farther than anything in the scene.
    let position = vec4(centre.xy + spread * centre.w, 1e-12 * centre.w, centre.w);
    return Dot(position, corner.offset, corner.color.rgb);
}

@fragment
fn fragment(in: Dot) -> @location(0) vec4<f32> {
    let fall = saturate(1.0 - dot(in.offset, in.offset));
    return vec4(in.color * fall * fall, 0.0);
}
