using System.Runtime.CompilerServices;

[assembly: DisableRuntimeMarshalling]
[module: SkipLocalsInit]

namespace MapLens;

/// <summary>maplens.h, as C# sees it. Bindings.g.cs has the declarations.</summary>
internal static unsafe partial class Native
{
    internal const string Library = "maplens_ffi";

    /// <summary>A negative amount is taken as zero.</summary>
    internal static ulong Unsigned(long amount) => (ulong)Math.Max(amount, 0);

    internal static ulong Nanoseconds(TimeSpan span) =>
        (ulong)span.Ticks <= ulong.MaxValue / 100 ? (ulong)span.Ticks * 100 : span.Ticks < 0 ? 0 : ulong.MaxValue;
}
