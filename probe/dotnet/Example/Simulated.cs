using System.Diagnostics;

namespace Example;

/// <summary>Stands in for a game's content and its work.</summary>
internal static class Simulated
{
    public static readonly TimeSpan Interval = TimeSpan.FromMilliseconds(100);

    /// <summary>Each map's partition, and the milliseconds that its mobs take in a tick.</summary>
    public static readonly (string Name, string Partition, double TickMs)[] Maps =
    [
        ("prontera", "north", 10),
        ("prt_fild08", "north", 30),
        ("龍骨荒野", "south", 8),
        ("attic", "south", 1),
    ];

    public static void Work(double milliseconds)
    {
        var start = Stopwatch.GetTimestamp();
        while (Stopwatch.GetElapsedTime(start).TotalMilliseconds < milliseconds) Thread.SpinWait(100);
    }
}
