using System.Runtime.CompilerServices;

// The namespace Truecast.Engine holds the logic of the Unity package. It is not part of the public API.
[assembly: InternalsVisibleTo("Truecast.Unity")]
[assembly: InternalsVisibleTo("Truecast.Tests")]
