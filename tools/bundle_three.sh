#!/usr/bin/env bash
# Rebuilds the part of three.js that the 3D view uses. It needs npm.
set -euo pipefail
assets="$(cd "$(dirname "$0")/.." && pwd)/src/drystone/report/assets"
cd "$(mktemp -d)"
npm install --silent --no-audit three@0.188.0 esbuild@0.28.2
cat > entry.js <<'END'
export {
  Box3, BufferAttribute, BufferGeometry, Color, DoubleSide, Group, LineSegments, Mesh, OrthographicCamera, Points,
  Raycaster, Scene, ShaderMaterial, Vector2, Vector3, Vector4, WebGLRenderer,
} from "three";
export { OrbitControls } from "three/addons/controls/OrbitControls.js";
export { LineMaterial } from "three/addons/lines/LineMaterial.js";
export { LineSegments2 } from "three/addons/lines/LineSegments2.js";
export { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
END
npx esbuild entry.js --bundle --minify --global-name=THREE --legal-comments=none --outfile="$assets/three.min.js"
cp node_modules/three/LICENSE "$assets/three.LICENSE"
