"""Contacts and the coupled verdict beside compas-cra 0.8.0, from bodies in memory, on one BLAS thread each.

pip install compas-cra==0.8.0
python benchmarks/against_compas_cra.py
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import contextlib
import io
import statistics
import time

from compas_assembly.datastructures import Block
from compas_cra.algorithms import assembly_interfaces_numpy
from compas_cra.datastructures import CRA_Assembly
from compas_cra.equilibrium import cra_solve
from fixtures import data

import drystone

RUNS = 3


def peer_model(path):
    """The file's own four-sided faces, which suit the peer better than triangles."""
    vertices, bodies = [], {}
    for kind, *rest in filter(None, map(str.split, path.read_text().splitlines())):
        if kind == "o":
            faces = bodies[rest[0]] = []
        elif kind == "v":
            vertices.append([float(x) for x in rest])
        elif kind == "f":
            faces.append([int(k) - 1 for k in rest])
    assembly, supports = CRA_Assembly(), []
    for name, faces in bodies.items():
        used = sorted({k for face in faces for k in face})
        block = Block.from_vertices_and_faces([vertices[k] for k in used], [list(map(used.index, f)) for f in faces])
        node = assembly.add_block(block)
        supports += [node] * name.startswith("support")
    assembly.set_boundary_conditions(supports)
    return assembly


def theirs(path, friction, bound):
    assembly = peer_model(path)
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        assembly_interfaces_numpy(assembly, amin=1e-4)
        cra_solve(assembly, mu=friction, d_bnd=bound)  # raises unless it finds a solution
    return time.perf_counter() - start, assembly.graph.number_of_edges()


def ours(path, friction, _):
    model = drystone.read(path)
    start = time.perf_counter()
    result = drystone.check(model, friction=friction)
    took = time.perf_counter() - start
    assert result.verdict == "stable"
    return took, len(result.joints)


print("| Model | compas-cra (s) | Joints | drystone (s) | Joints | Times faster |\n|---|---|---|---|---|---|")
# The last figure bounds the peer's displacements. With its default of 1e-3, it finds no solution for the arch.
for name, *terms in (("bond100", 0.65, 1e-3), ("semicircle100", 0.7, 1e-2)):
    path = data() / "assemblies" / f"{name}.obj"
    (slow, their_joints), (fast, our_joints) = (
        statistics.median_low([run(path, *terms) for _ in range(RUNS)]) for run in (theirs, ours)
    )
    print(f"| {name} | {slow:.1f} | {their_joints} | {fast:.3f} | {our_joints} | {slow / fast:.0f} |")
