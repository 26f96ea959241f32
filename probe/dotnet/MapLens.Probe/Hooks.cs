using System.Runtime.InteropServices;

namespace MapLens;

/// <summary>The functions of maplens.h that never block, and so need not tell the garbage collector.</summary>
/// <remarks>
/// They are pointers, because the runtime binds an import marked SuppressGCTransition while it
/// compiles the caller. With the library missing that throws, even if the call is never made.
/// </remarks>
internal static unsafe partial class Hooks
{
    /// <summary>A function that was not found, if there is one.</summary>
    internal static string? Missing { get; private set; }

    /// <summary>Makes the fields be filled before <see cref="Missing"/> is read.</summary>
    static Hooks()
    {
    }

    private static nint Find(string name)
    {
        if (Library.Handle != 0 && NativeLibrary.TryGetExport(Library.Handle, name, out var address)) return address;
        Missing = name;
        return 0;
    }

    /// <summary>A class of its own, since the parts of a partial class are filled in no set order.</summary>
    private static class Library
    {
        internal static readonly nint Handle =
            NativeLibrary.TryLoad(Native.Library, typeof(Hooks).Assembly, null, out var library) ? library : 0;
    }
}
