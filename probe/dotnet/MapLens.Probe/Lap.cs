using System.Runtime.InteropServices;

namespace MapLens;

/// <summary>
/// A timer that reads the clock once per map: the end of one lap is the start of the next. It
/// measures elapsed time, so it may cross an <c>await</c>.
/// </summary>
/// <remarks>A mutable struct: keep it in a local variable, and pass it by <c>ref</c>.</remarks>
[StructLayout(LayoutKind.Sequential)]
public unsafe struct Lap
{
    private readonly nint _probe;
    private readonly ulong _start;

    /// <summary>Records the lap as one tick of a map, and starts the next.</summary>
    public void Record(MapHandle map)
    {
        if (_probe == 0) return;
        fixed (Lap* lap = &this) Hooks.maplens_lap_record(lap, map);
    }

    /// <summary>Gives the lap's length without recording it, and starts the next.</summary>
    public TimeSpan Split()
    {
        if (_probe == 0) return default;
        fixed (Lap* lap = &this) return new((long)(Hooks.maplens_lap_split(lap) / 100));
    }
}
