#nullable enable

using System;
using System.Collections.Generic;

namespace Truecast.Engine
{
    /// <summary>The scene's object for one source. It passes on only what has changed.</summary>
    internal sealed class Entry
    {
        private readonly TcScene scene;
        private readonly ShapeCache cache;
        private ShapeCache.Loan? loan;
        private Snapshot last;
        private Vec3 scale, size;
        private Form form;
        private TcTransform place, lastFramesPlace;
        private bool isStale = true, hasShape, hasMotion;
        private long frame = long.MinValue;

        internal Entry(TcScene scene, ShapeCache cache, object key, ISource source)
        {
            (this.scene, this.cache, Key, Source) = (scene, cache, key, source);
            using var nothing = Shape.Sphere(1);
            Id = scene.Add(new(source.Name, nothing) { Transform = default, Enabled = false });
        }

        internal ObjectId Id { get; }

        internal object Key { get; }

        internal ISource Source { get; set; }

        /// <summary>Why it has no shape, unless that is only for want of a size.</summary>
        internal string? Problem { get; private set; }

        /// <summary>It is on the mirror's list of what the next sync reads.</summary>
        internal bool IsQueued { get; set; }

        internal bool IsRemoved { get; private set; }

        /// <summary>A terrain's tree colliders, each with its geometry relative to the terrain's corner. Null for other sources.</summary>
        internal List<(Entry Entry, Geometry Local)>? Trees { get; set; }

        /// <summary>Whether the next sync must read the trees again.</summary>
        internal bool AreTreesStale { get; set; }

        internal ref readonly Snapshot Last => ref last;

        internal bool IsUi => last.Geometry.Form == Form.Rect;

        /// <summary>Unity never hits these from inside, even when it hits back faces.</summary>
        internal bool IsSolid => form is Form.Box or Form.Sphere or Form.Capsule or Form.Hull;

        /// <summary>Where a pixel of a rectangle is, even beyond its edges.</summary>
        internal Vec3 PointAt(Vec2 pixel) => place.Point(new(pixel.X - size.X / 2, size.Y / 2 - pixel.Y, 0));

        internal void Apply(in Snapshot now)
        {
            if (!ReferenceEquals(now.Asset, last.Asset))
            {
                DropShape();
            }
            if (isStale || !Bits.Same(now.Geometry, last.Geometry))
            {
                Reshape(now);
            }
            if (now.IsTrigger != last.IsTrigger || now.Geometry.Form != last.Geometry.Form)
            {
                var isUi = now.Geometry.Form == Form.Rect;
                scene.SetResponse(Id, Channels.Solids, isUi || now.IsTrigger ? Response.Ignore : Response.Block);
                scene.SetResponse(Id, Channels.Colliders, isUi ? Response.Ignore : Response.Block);
                scene.SetResponse(Id, Channels.SolidsAndUi, now.IsTrigger ? Response.Ignore : Response.Block);
            }
            if (now.Enabled != last.Enabled)
            {
                scene.SetEnabled(Id, now.Enabled);
            }
            if (now.Layer != last.Layer)
            {
                scene.SetLayers(Id, 1u << now.Layer);
            }
            if (now.Priority != last.Priority)
            {
                scene.SetPriority(Id, now.Priority);
            }
            if (!Bits.Same(now.Material.GetValueOrDefault(), last.Material.GetValueOrDefault()))
            {
                SetMaterial(now.Material);
            }
            last = now;
        }

        /// <summary>States how a platform has moved since the frame before, so that it carries what stands on it.</summary>
        internal void StateMotion(long now, double seconds)
        {
            var moves = last.IsPlatform && now == frame + 1 && seconds > 0 && !Bits.Same(place, lastFramesPlace);
            if (hasMotion)
            {
                scene.ClearMotion(Id);
            }
            hasMotion = moves && TrySetMotion(lastFramesPlace, place, seconds);
            (frame, lastFramesPlace) = (now, place);
        }

        /// <summary>Makes the next sync build the shape again.</summary>
        internal void DropShape()
        {
            cache.Return(loan);
            (loan, isStale) = (null, true);
        }

        internal void Remove()
        {
            DropShape();
            scene.Remove(Id);
            IsRemoved = true;
        }

        // A change of scale is no rigid motion. Such a platform still pushes, but does not carry.
        private unsafe bool TrySetMotion(TcTransform from, TcTransform to, double seconds) =>
            Native.tc_object_set_motion(scene, Id, &from, &to, seconds) == Status.Ok;

        // A fault in one collider must not fail every query, so here and below it is a warning.
        private void SetMaterial(TcMaterial? material)
        {
            try
            {
                scene.SetMaterial(Id, material);
            }
            catch (ArgumentException error)
            {
                Source.Warn($"Truecast leaves out the material of \"{Source.Name}\": {error.Message}");
            }
        }

        private void Reshape(in Snapshot now)
        {
            string? problem = null;
            try
            {
                scale = now.Geometry.Scale(scale);
                var fit = now.Geometry.Fit(scale);
                if (isStale || fit.Form != form || fit.Size != size)
                {
                    (form, size, isStale) = (fit.Form, fit.Size, false);
                    SetShape(now.Asset);
                }
                else if (!hasShape)
                {
                    return;
                }
                scene.SetTransform(Id, place = fit.Place);
            }
            catch (ArgumentException error)
            {
                problem = error.Message;
                scene.SetTransform(Id, place = default);
                if (Problem == null)
                {
                    Source.Warn($"Truecast cannot mirror \"{Source.Name}\": {problem}");
                }
            }
            Problem = problem;
        }

        private void SetShape(object? asset)
        {
            cache.Return(loan);
            (loan, hasShape) = (null, false);
            if (form is Form.Mesh or Form.Hull or Form.Terrain)
            {
                loan = cache.Borrow(asset!, form, Source);
                scene.SetShape(Id, loan.Shape);
            }
            else
            {
                using var shape = form switch
                {
                    Form.Box => Shape.Box(size),
                    Form.Sphere => Shape.Sphere(size.X),
                    Form.Capsule => Shape.Capsule(size.X, size.Y),
                    Form.Rect => Shape.Panel(new(size.X, size.Y), new(size.X, size.Y), oneSided: true),
                    _ => Shape.Sphere(1),
                };
                scene.SetShape(Id, shape);
            }
            hasShape = true;
        }
    }

    /// <summary>Each is blocked by what it is named for. A query on no channel meets triggers and UI both.</summary>
    internal static class Channels
    {
        internal const int Solids = 0, Colliders = 1, SolidsAndUi = 2;
    }
}
