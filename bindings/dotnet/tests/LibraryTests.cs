using System;
using System.IO;
using System.Linq;
using static Truecast.Tests.Expect;

namespace Truecast.Tests
{
    /// <summary>Tests the calls that the reference results from Rust do not cover.</summary>
    internal static class LibraryTests
    {
        private static readonly TcRay Ahead = new(default, new(0, 0, 1));

        public static void ObjectsKeepWhatTheyAreGiven()
        {
            using var scene = new TcScene(TcIndex.Grid);
            using Shape box = Shape.Box(new(2, 2, 2)), ball = Shape.Sphere(2);
            var ice = TcMaterial.Default;
            ice.Friction = 0.125;
            var id = scene.Add(new("crâte 箱", box) { Transform = At(5), SimpleShape = ball, Layers = 1u << 31, Priority = -3, Material = ice });
            Equal(("crâte 箱", id, 0.125), (scene.NameOf(id), scene.Find("crâte 箱"), scene.MaterialOf(id).Friction));
            Equal((1u << 31, -3, true), (scene.Describe(id).Layers, scene.Describe(id).Priority, scene.Describe(id).Enabled));
            Equal((4, 3), (Distance(scene), Distance(scene, new Filter { Simple = true })));
            Equal((6, -1), (Distance(scene, new Filter { Cull = Cull.Front }), Distance(scene, new Filter { Layers = 1 })));
            using var copy = scene.Clone();
            scene.SetSimpleShape(id, null);
            scene.SetMaterial(id, null);
            scene.SetTransforms(new[] { id }, new[] { At(7) });
            Equal((null, 0.5, 6, 4), (scene.SimpleShapeOf(id), scene.MaterialOf(id).Friction, Distance(scene), Distance(copy)));
            scene.SetResponse(id, 3, Response.Overlap);
            Equal((1, true), (scene.Trace(Ahead, 3, out var blocker, default), blocker.Object.IsNone));
            Equal((1, true), (scene.SweepTrace(Sweep.Along(Mover.Of(ball, default), Ahead.Aim), 3, out var stop, default), stop.Object.IsNone));
        }

        public static void MeshesTakeFloatsOrDoubles()
        {
            using var scene = new TcScene();
            float[] corners = { -1, -1, 2, 1, -1, 2, 0, 1, 2 }, uvs = { 0, 0, 1, 0, 0.5f, 1 };
            int[] indices = { 0, 1, 2 };
            using var mesh = Shape.Mesh(corners, indices, uvs: uvs);
            var id = scene.AddAll(new[] { new TcObject("sail", mesh) }).Single();
            True(scene.Cast(Ahead, out var hit) && mesh.Indices().SequenceEqual(indices));
            Equal((0, new Vec2(0.5, 0.5), 3), (hit.Triangle, scene.SurfaceAt(hit).Uv, mesh.CheckMesh().OpenEdges));
            scene.SetVertices(id, mesh.Vertices().Select(it => it + new Vec3(0, 0, 0.1)).ToArray());
            Equal(2.1, Distance(scene));
        }

        public static unsafe void BatchesAnswerAsSingleQueries()
        {
            using var scene = TcScene.Load("samples/courtyard.toml");
            using var solids = scene.FindSolids();
            const int Count = 1500;
            var random = new Random(1);
            Vec3[] Scatter() => Enumerable.Range(0, Count).Select(_ => new Vec3(random.Next(-30, 30), random.Next(1, 30), random.Next(-30, 30)) * 0.11).ToArray();
            var (from, to) = (Scatter(), Scatter());
            var sweeps = from.Zip(to, (a, b) => new Sweep(Mover.Sphere(a, 0.1), b - a)).ToArray();
            var (hits, all, starts, any, anySwept) = (new Hit[Count], new Hit[9 * Count], new long[Count + 1], new bool[Count], new bool[Count]);
            var (swept, nearest, signed) = (new SweepHit[Count], new NearestPoint[Count], new SignedPoint[Count]);
            scene.CastBatch(Rays.Segments(from, to), hits);
            scene.CastAnyBatch(Rays.Segments(from, to), any);
            Equal(scene.CastAllBatch(Rays.Segments(from, to), starts, all), starts[Count]);
            scene.SweepBatch(sweeps, swept);
            scene.SweepAnyBatch(sweeps, anySwept);
            scene.NearestBatch(from, nearest);
            solids.SignedDistanceBatch(from, signed);
            scene.CastBatch(Array.Empty<TcRay>(), default);
            True(any.Contains(true) && any.Contains(false));
            var jobs = scene.ForJobs();
            for (var n = 0; n < Count; n += 7)
            {
                var (ray, sweep, jobHit, jobSwept) = (TcRay.Segment(from[n], to[n]), sweeps[n], default(Hit), default(SweepHit));
                Equal((scene.Cast(ray, out var hit), hit, scene.CastAll(ray, default)), (any[n], hits[n], (int)(starts[n + 1] - starts[n])));
                Equal((scene.Sweep(sweep, out var stop), stop), (anySwept[n], swept[n]));
                Equal((scene.Nearest(from[n], out var point), point, solids.SignedDistance(from[n]).Side), (true, nearest[n], signed[n].Side));
                Equal((Status.Ok, Status.Ok), (jobs.CastBatch(&ray, 1, &jobHit), jobs.SweepBatch(&sweep, 1, &jobSwept)));
                Equal((hit, stop), (jobHit, jobSwept));
            }
            var states = from.Take(100).Select(it => new BodyState(it, new(1, 0, 0))).ToArray();
            var single = states[99];
            new Body(0.1).StepBatch(scene, states, 0.5);
            new Body(0.1).Step(scene, ref single, 0.5);
            Equal(single.Position, states[99].Position);
        }

        public static void AMissIsRecordedReplayedAndExplained()
        {
            using var scene = new TcScene();
            using var box = Shape.Box(new(2, 2, 2));
            var ids = scene.AddAll(new[] { new TcObject("door", box) { Transform = At(5) }, new TcObject("safe", box) { Transform = At(9) } });
            scene.Record(1 << 20);
            Distance(scene);
            var path = Path.Combine(Program.Folder, "miss.tcap");
            using var taken = scene.Capture();
            taken.Save(path);
            using var loaded = Capture.Load(path);
            using var capture = Capture.FromBytes(loaded.ToBytes());
            True(capture.Replay().Single().IsIdentical);
            using var shrunk = capture.Shrink(0, new(ids[1]));
            using var why = capture.Explain(0, new(ids[1]) { Unit = "mm", PerWorldUnit = 1000 });
            Equal((Reason.Blocked, ids[0], ids[0], 1), (why.Findings()[0].Reason, why.Hit, why.Blockers(0).Single(), shrunk.Replay().Length));
            Says("4000 mm", why.Sentence(0));
            Says(why.Sentence(0), why);
        }

        public static void AFileInALegacyEncodingLoadsWhenTheEncodingIsNamed()
        {
            var path = Path.Combine(Program.Folder, "legacy.obj");
            File.WriteAllBytes(path, "o T\u00fcr\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".Select(it => (byte)it).ToArray());
            Throws<IOException>("encoding", () => TcScene.Load(path));
            using var scene = TcScene.Load(path, new() { Encoding = "windows-1252" });
            Equal("T\u00fcr", scene.NameOf(scene.Objects().Single()));
        }

        public static void APointerClicksAWidget()
        {
            using var scene = new TcScene();
            using var panel = Shape.Panel(new(2, 1), new(200, 100), new[] { new Widget("Save", new(90, 40), new(20, 20)) });
            using var pointer = new TcPointer(new(Device.Mouse));
            scene.Add(new("menu", panel) { Transform = At(2) });
            var events = pointer.Update(scene, Ahead, true).ToArray().Concat(pointer.Update(scene, Ahead, false).ToArray()).ToArray();
            Equal("Enter Press Release Click", string.Join(" ", events.Select(it => it.Kind)));
            Equal(("Save", EventKind.Leave), (panel.WidgetName(events[3].Target.Widget), pointer.Update(scene, null, false)[0].Kind));
        }

        public static void ACameraIsMadeFromMatrices()
        {
            double[] matrix = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, -1, 0, 0, 0.1, 0 };
            var camera = TcCamera.FromMatrices(At(-5), matrix, Projection.Direct3D, 1000, 1000);
            camera.ReversedDepth = true;
            Equal((new Vec2(750, 500), 5), (camera.ToScreen(new(2.5, 0, 0), out var depth), depth));
        }

        public static void AModelIsPosed()
        {
            using var scene = new TcScene();
            using var model = Model.Load("samples/flag.gltf");
            var ids = model.AddTo(scene);
            var rest = scene.Summarize().Bounds;
            model.Pose(scene, ids, TcTransform.Identity, 0, model.Animation(0).Seconds / 4);
            True(!scene.Summarize().Bounds.Equals(rest));
        }

        public static void MovingThingsMeet()
        {
            using var scene = new TcScene();
            using var ball = Shape.Sphere(1);
            scene.SetVelocity(scene.Add(new("ball", ball) { Transform = At(10) }), new(0, 0, -3), default, 4);
            True(scene.Impact(new Flight { Mover = Mover.Sphere(default, 1), Velocity = new(0, 0, 1), Duration = 4 }, out var impact));
            Near(2, impact.Time);
            Near(8, ball.SeparationFrom(At(0), ball, At(10)).Distance);
        }

        private static TcTransform At(double z) => TcTransform.FromParts(new(0, 0, z));

        private static double Distance(TcScene scene, Filter filter = default) => scene.Cast(Ahead, out var hit, filter) ? hit.Distance : -1;
    }
}
