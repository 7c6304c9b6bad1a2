// 3 x 3 rotations as arrays of rows. The angles are those of seint_core.shapes.frames.rotation.
const RADIAN = 180 / Math.PI;

export const dot = (u, v) => u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
export const transpose = (m) => m.map((_, j) => m.map((row) => row[j]));
export const apply = (m, v) => m.map((row) => dot(row, v));
export const multiply = (m, n) => m.map((row) => apply(transpose(n), row));
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
export const unit = (v) => v.map((part) => part / Math.hypot(...v));

export function about(axis, degrees) {
  const [x, y, z] = unit(axis);
  const [cos, sin] = [Math.cos(degrees / RADIAN), Math.sin(degrees / RADIAN)];
  const skew = [[0, -z, y], [z, 0, -x], [-y, x, 0]];
  return [x, y, z].map((u, i) => [x, y, z].map((v, j) => (1 - cos) * u * v + sin * skew[i][j] + (i === j ? cos : 0)));
}

export function fromAngles([yaw, pitch, roll]) {
  return [about([0, 0, 1], yaw), about([0, 1, 0], pitch), about([1, 0, 0], roll)].reduce(multiply);
}

export function toAngles(m) {
  const level = Math.hypot(m[0][0], m[1][0]);
  // Pointing straight up or down, yaw and roll are the same motion.
  const [yaw, roll] =
    level < 1e-6 ? [Math.atan2(-m[0][1], m[1][1]), 0] : [Math.atan2(m[1][0], m[0][0]), Math.atan2(m[2][1], m[2][2])];
  return [yaw, Math.atan2(-m[2][0], level), roll].map((angle) => angle * RADIAN);
}
