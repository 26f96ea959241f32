using System.Runtime.InteropServices;

namespace MapLens;

/// <summary>
/// A timer that reads the clock once per map: the end of one lap is the start of the next. It
/// measures elapsed time, so it may cross an <c>await</c>.
/// </summary>
/// <remarks>A mutable struct: keep it in a local variable, and pass it by <c>ref</c>.</remarks>
[StructLayout(LayoutKind.Sequential)]
public struct Lap
{
    private readonly nint _probe;
    private readonly ulong _start;

    /// <summary>Records the lap as one tick of a map, and starts the next.</summary>
    public void Record(MapHandle map)
    {
        if (_probe != 0) Native.maplens_lap_record(ref this, map);
    }

    /// <summary>Gives the lap's length without recording it, and starts the next.</summary>
    public TimeSpan Split() => _probe == 0 ? default : new((long)(Native.maplens_lap_split(ref this) / 100));
}
