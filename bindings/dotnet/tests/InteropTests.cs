using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;
using static Truecast.Tests.Expect;

namespace Truecast.Tests
{
    /// <summary>Tests the boundary with the C library: struct layouts, lifetimes, errors and callbacks.</summary>
    internal static class InteropTests
    {
        private static readonly TcRay Down = new(new(0, 5, 0), new(0, -1, 0));

        public static void StructsAreLaidOutAsTheCCompilerDoes()
        {
            var lines = File.ReadAllLines(Path.Combine(Program.Folder, "layout.txt"));
            True(lines.Length > 50);
            foreach (var line in lines)
            {
                var type = typeof(TcScene).Assembly.GetType($"Truecast.{line.Split(' ')[0]}", true);
                var fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
                var offsets = fields.OrderBy(field => field.MetadataToken).Select(field => Marshal.OffsetOf(type, field.Name));
                Equal(line, $"{type.Name} {string.Join(" ", offsets)} {Marshal.SizeOf(type)}");
            }
        }

        public static void EveryImportIsInALibraryOfTheSameVersion()
        {
            Marshal.PrelinkAll(typeof(Native));
            Equal(typeof(TcScene).Assembly.GetName().Version.ToString(3), Library.Version);
            Says($"\"version\": \"{Library.Version}\"", File.ReadAllText("bindings/dotnet/unity/package.json"));
        }

        public static void ErrorsBecomeExceptionsWithTheCause()
        {
            using var scene = Courtyard();
            Throws<ArgumentException>("radius", () => Shape.Sphere(-1));
            Throws<ArgumentException>("direction", () => scene.CastAny(new(default, default)));
            Throws<IOException>("nöne.obj", () => TcScene.Load("nöne.obj"));
            Throws<ArgumentException>("NUL", () => scene.Find("ball\0s"));
            Throws<ArgumentException>("constructor", () => default(Walker).StateAt(default));
            Throws<ArgumentException>("channel", () => scene.CastAny(Down, new Filter { Channel = -1 }));
            Throws<ArgumentException>("three", () => Shape.Mesh(new float[8], new int[3]));
            Throws<ArgumentException>("only 3", () => Shape.Mesh(new float[9], new[] { 0, 1, -1 }.AsSpan()));
            Throws<ArgumentException>("normals", () => Shape.Mesh(new float[9], new int[3], new float[3]));
            Throws<ArgumentException>("hits", () => scene.CastBatch(new[] { Down, Down }, new Hit[1]));
            var ball = scene.Find("ball");
            scene.Remove(ball);
            Throws<KeyNotFoundException>("object", () => scene.SetEnabled(ball, false));
        }

        public static void ADisposedHandleThrows()
        {
            var scene = Courtyard();
            var jobs = scene.ForJobs();
            scene.Dispose();
            scene.Dispose();
            Throws<ObjectDisposedException>("", () => scene.CastAny(Down));
            Throws<ObjectDisposedException>("", () => scene.CastBatch(new[] { Down }, new Hit[1]));
            Equal(Status.Handle, Cast(jobs));
        }

        public static void TheCollectorFreesAForgottenHandle()
        {
            // Mono scans stacks conservatively, so the scene is made on a thread that then ends.
            JobScene jobs = default;
            var maker = new System.Threading.Thread(() => Equal(Status.Ok, Cast(jobs = Forgotten())));
            maker.Start();
            maker.Join();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Equal(Status.Handle, Cast(jobs));
        }

        public static void DisposingDuringAQueryWaitsForItsEnd()
        {
            var scene = Courtyard();
            var jobs = scene.ForJobs();
            True(scene.Cast(Down, out _, new Filter { Predicate = (in Candidate _) => { scene.Dispose(); return true; } }));
            Equal(Status.Handle, Cast(jobs));
        }

        public static void APredicateMayQueryAndThrowButNotEdit()
        {
            using var scene = Courtyard();
            var ball = scene.Find("ball");
            var nothing = new Filter { Predicate = (in Candidate _) => false };
            var nested = new Filter { Predicate = (in Candidate it) => !scene.CastAny(Down, nothing) && it.Object != ball };
            True(scene.Cast(Down, out var hit, nested) && hit.Object != ball);
            Throws<FormatException>("mine", () => scene.CastAny(Down, new Filter { Predicate = (in Candidate _) => throw new FormatException("mine") }));
            Throws<InvalidOperationException>("", () => scene.CastAny(Down, new Filter { Predicate = (in Candidate _) => { scene.Remove(ball); return true; } }));
            Throws<ArgumentException>("predicate", () => scene.CastBatch(new[] { Down }, new Hit[1], nothing));
            True(scene.Cast(Down, out hit, new Filter { Predicate = (in Candidate _) => true }) && hit.Object == ball);
        }

        public static void ThreadsKeepTheirOwnPredicates()
        {
            using var scene = Courtyard();
            Parallel.For(0, 4000, n => Equal(n % 2 == 0, scene.CastAny(Down, new Filter { Predicate = (in Candidate _) => n % 2 == 0 })));
        }

        public static void QueriesAndStepsLeaveNoGarbage()
        {
            using var scene = Courtyard();
            using var solids = scene.FindSolids();
            using var pointer = new TcPointer(new(Device.Hand));
            using var limb = new Limb(new(1, 1));
            using var gizmos = new TcGizmos();
            var ball = scene.Find("ball");
            var filter = new Filter { Ignore = new[] { ball }, Cull = Cull.Back };
            var asking = new Filter { Predicate = (in Candidate it) => it.Object != ball };
            var (walker, body, sweep) = (new Walker(0.3, 1.8), new Body(0.1), new Sweep(Mover.Sphere(Down.Origin, 0.2), new(0, -9, 0)));
            var (walking, rolling) = (walker.StateAt(new(2, 0, 1)), new BodyState(new(2, 1, 1), default));
            var (rays, hits, flags, swept, contacts) = (new[] { Down, Down }, new Hit[2], new bool[2], new SweepHit[4], new Contact[4]);
            NoGarbage(() =>
            {
                True(scene.Cast(Down, out var hit, filter) && scene.Cast(Down, out _, asking) && scene.CastAny(Down));
                scene.Cast(hit.Spawn(hit.Normal), out _);
                scene.SurfaceAt(hit);
                scene.CastAll(Down, hits);
                scene.Trace(Down, 0, out _, hits);
                scene.CastBatch(rays, hits, filter);
                scene.CastAnyBatch(rays, flags);
                True(scene.Sweep(sweep, out _) && scene.SweepAll(sweep, swept) > 0 && scene.Nearest(Down.Origin, out _));
                scene.OverlapAny(sweep.Mover);
                scene.Contacts(sweep.Mover, 5, contacts);
                solids.SignedDistance(Down.Origin);
                scene.SetTransform(ball, TcTransform.FromParts(rolling.Position + new Vec3(0, 2, 0)));
                walker.Step(scene, ref walking, default, 0.01, contacts, filter);
                body.Step(scene, ref rolling, 0.01, contacts);
                pointer.Update(scene, Down, false);
                limb.Solve(default, new(1, 0, 0), new(0, 1, 0), 0.01);
                gizmos.Clear();
                gizmos.Walker(walker, walking);
                True(gizmos.Lines().Length > 0);
            });
        }

        private static TcScene Courtyard() => TcScene.Load("samples/courtyard.toml");

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static JobScene Forgotten() => new TcScene().ForJobs();

        private static unsafe Status Cast(JobScene jobs)
        {
            var (ray, hit) = (Down, default(Hit));
            return jobs.CastBatch(&ray, 1, &hit);
        }
    }
}
