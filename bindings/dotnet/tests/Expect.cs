using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Truecast.Tests
{
    internal static class Expect
    {
        private static object? escaped;

        internal static void True(bool holds, string what = "false", [CallerLineNumber] int line = 0)
        {
            if (!holds)
            {
                throw new InvalidProgramException($"line {line}: {what}");
            }
        }

        internal static void Equal<T>(T expected, T found, [CallerLineNumber] int line = 0) =>
            True(EqualityComparer<T>.Default.Equals(expected, found), $"expected {expected}, found {found}", line);

        internal static void Near(double expected, double found, double within = 1e-5, [CallerLineNumber] int line = 0) =>
            True(Math.Abs(expected - found) <= within, $"expected {expected}, found {found}", line);

        internal static void Near(Vec3 expected, Vec3 found, double within = 1e-5, [CallerLineNumber] int line = 0) =>
            True((expected - found).Length <= within, $"expected {expected}, found {found}", line);

        internal static void Says(string part, object text, [CallerLineNumber] int line = 0) =>
            True(text.ToString().Contains(part, StringComparison.Ordinal), $"no `{part}` in: {text}", line);

        internal static void Throws<T>(string part, Action action, [CallerLineNumber] int line = 0) where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                Says(part, error.Message, line);
                return;
            }
            True(false, $"no {typeof(T).Name}", line);
        }

        /// <summary>
        /// Checks that the action allocates nothing once it has warmed up. It first checks that the runtime counts allocations at
        /// all.
        /// </summary>
        internal static void NoGarbage(Action action, [CallerLineNumber] int line = 0)
        {
            True(Allocated(() => escaped = new object()) > 0 && escaped != null, "this runtime counts no allocations", line);
            Equal(0, Allocated(action), line);
        }

        private static long Allocated(Action action)
        {
            long before = 0;
            for (var round = -3; round < 20; round++)
            {
                before = round == 0 ? GC.GetAllocatedBytesForCurrentThread() : before;
                action();
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
    }
}
