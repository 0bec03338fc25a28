// The light of a body's air and the shadows on it, for the ray through one pixel of its shell.
// Lengths are in the body's radii, from its centre.

#import bevy_pbr::{forward_io::VertexOutput, mesh_view_bindings::view}

struct Optics {
    body: vec4<f32>,
    pole: vec4<f32>,
    star: vec4<f32>,
    air: vec4<f32>,
    extras: vec4<f32>,
    casters: array<vec4<f32>, 4>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> optics: Optics;

// The optical depth of a colour of full opacity, straight down.
const ZENITH_DEPTH: f32 = 0.1;
// What is left of a surface in full shadow, so that its features stay faintly visible.
const LEAST_LIGHT: f32 = 0.03;

// Scales a vector along the pole. The ellipsoid is a sphere after a stretch by `optics.pole.w`.
fn stretched(vector: vec3<f32>, factor: f32) -> vec3<f32> {
    return vector + optics.pole.xyz * dot(vector, optics.pole.xyz) * (factor - 1.0);
}

// The share of the star's disc that is seen from a place.
fn daylight(place: vec3<f32>) -> f32 {
    let to_star = optics.star.xyz - place;
    let star = max(optics.star.w / length(to_star), 1e-6);
    var light = 1.0;
    for (var slot = 0; slot < 4; slot++) {
        let caster = optics.casters[slot];
        if caster.w > 0.0 {
            let to_caster = caster.xyz - place;
            let size = asin(min(caster.w / length(to_caster), 1.0));
            let apart = 2.0 * asin(0.5 * length(normalize(to_caster) - normalize(to_star)));
            // The area in which two discs overlap, roughly.
            let x = saturate((size + star - apart) / (2.0 * min(size, star)));
            light *= 1.0 - min(size * size / (star * star), 1.0) * x * sqrt(x) * (1.3 - 0.3 * x);
        }
    }
    return light;
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let entry = stretched((in.world_position.xyz - optics.body.xyz) / optics.body.w, optics.pole.w);
    let ray = normalize(stretched(in.world_position.xyz - view.world_position, optics.pole.w));
    let closest = entry - ray * dot(entry, ray);
    let miss = length(closest);
    // The cosine of the angle at which the ray meets the ground.
    let steepness = sqrt(max(1.0 - miss * miss, 0.0));
    let spot = closest - ray * steepness;
    let ground = saturate((1.0 - miss) / max(fwidth(miss), 1e-6) + 1.0);
    let light = daylight(stretched(spot, 1.0 / optics.pole.w));
    let noon = dot(normalize(spot), normalize(optics.star.xyz));

    // The night side is left as the game lights it.
    let shade = (1.0 - light) * ground * smoothstep(-0.1, 0.0, noon);
    var through = 1.0 - shade * (1.0 - LEAST_LIGHT);
    var glow = vec3(0.022, 0.003, 0.0) * optics.extras.y * pow(shade, 8.0) * sqrt(saturate(noon));

    let height = optics.extras.x;
    if height > 0.0 {
        // The air along the ray, in columns straight down: after Chapman, this many at the horizon.
        let level = sqrt(1.5708 / height);
        let slanted = level / ((level - 1.0) * steepness + 1.0);
        let columns = select(slanted, level * exp((1.0 - miss) / height), miss > 1.0);
        let opacity = 1.0 - exp(-ZENITH_DEPTH * optics.air.a * columns);
        let dusk = mix(vec3(1.0, 0.45, 0.25), vec3(1.0), smoothstep(-0.1, 0.2, noon));
        let day = smoothstep(-0.2, 0.45, noon) * light;
        glow = mix(glow, optics.air.rgb * dusk * day, opacity);
        through *= 1.0 - opacity;
    }
    return vec4(glow, 1.0 - through);
}
