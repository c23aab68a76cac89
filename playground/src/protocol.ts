/** The types of the requests to the wasm module and of its replies. `wasm/src` is the other side. */

export type Vec3 = [number, number, number];
export type Pixel = [number, number];
export type Value = number | string | boolean | Vec3 | string[] | null;
export type Values = Record<string, Value>;

export interface CameraState {
  eye: Vec3;
  target: Vec3;
  up: Vec3;
  angle: number;
  width: number;
  height: number;
}

export interface Place {
  center: Vec3;
  radius: number;
}

export interface Vertices {
  positions: Float32Array;
  colors: Float32Array;
}

export interface Layer {
  origin: Vec3;
  triangles: Vertices;
  normals: Float32Array;
  lines: Vertices;
  points: Vertices;
  /** Instanced meshes, with a 4 by 4 matrix and a colour for each instance. */
  repeats: { model: Layer; matrices: Float32Array; colors: Float32Array }[];
}

export interface Sign {
  text: string;
  /** The columns of the transform that places a unit square. */
  columns: [Vec3, Vec3, Vec3, Vec3];
  aspect: number;
  color: Vec3;
}

export interface Finding {
  reason: string;
  text: string;
  place: Place | null;
}

export interface Frame {
  /** The static geometry, which is sent only when it has changed. */
  scenery: Layer | null;
  live: Layer;
  signs: Sign[];
  readings: [label: string, value: string][];
  findings: Finding[];
}

export interface Contents {
  objects: number;
  triangles: number;
  names: string[];
  warnings: string[];
}

export interface Inspection {
  hit: string | null;
  isAsExpected: boolean;
  hits: { object: string; distance: number; kind: string }[];
  hitCount: number;
  place: Place | null;
  command: string;
  /** Comes with the scenery. */
  contents?: Contents;
}

export interface Description {
  place: Place;
  from: Vec3;
  to: Vec3;
  /** The first and last query of a capture. */
  queries: [number, number] | null;
  animations: { name: string; seconds: number }[];
  layers: number[];
}

export interface Replies {
  about: { simd: string };
  file: null;
  open: Description;
  inspect: Frame & { inspection: Inspection };
  pick: { object: string; point: Vec3 } | null;
  drag: Vec3 | null;
  start: Frame;
  advance: Frame;
}
