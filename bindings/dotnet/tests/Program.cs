using System;
using System.Linq;
using System.Reflection;

namespace Truecast.Tests
{
    /// <summary>Runs each public method of each class named ...Tests, on a new instance, from the repository's root.</summary>
    internal static class Program
    {
        /// <summary>Holds reference.txt and layout.txt, and takes the files that tests write.</summary>
        internal static string Folder { get; private set; } = "";

        private static int Main(string[] arguments)
        {
            Folder = arguments[0];
            var tests = typeof(Program).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly))
                .ToArray();
            var passed = tests.Count(Passes);
            Console.WriteLine($"{passed} passed, {tests.Length - passed} failed");
            return passed > 0 && passed == tests.Length ? 0 : 1;
        }

        private static bool Passes(MethodInfo test)
        {
            try
            {
                UnityTestBase.Clear();
                test.Invoke(test.IsStatic ? null : Activator.CreateInstance(test.DeclaringType), null);
                return true;
            }
            catch (TargetInvocationException error)
            {
                Console.WriteLine($"FAILED {test.DeclaringType.Name}.{test.Name}: {error.InnerException}");
                return false;
            }
        }
    }
}
