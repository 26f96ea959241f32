using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MapLens;

/// <summary>
/// Storage for boss deadlines that all of a world's machines share. Calls come one at a time, never on
/// the tick's thread. One that throws is tried again each second.
/// </summary>
public interface IBossStorage
{
    /// <summary>Every spawn's latest deadline. Those that have passed may be left out.</summary>
    IEnumerable<KeyValuePair<long, DateTimeOffset>> Load(string world);

    /// <summary>Returns once these are durable. Where a spawn already has a later deadline, that must stay.</summary>
    void Save(string world, IReadOnlyDictionary<long, DateTimeOffset> deadlines);
}

/// <summary>Lets the native library call an <see cref="IBossStorage"/>. No exception may cross it.</summary>
internal sealed unsafe class BossStorageBridge(IBossStorage storage)
{
    private readonly IBossStorage _storage = storage;

    /// <summary>Why the last call failed, if it did.</summary>
    internal string? Fault { get; private set; }

    internal static Native.maplens_boss_storage Functions(GCHandle bridge) =>
        new() { context = GCHandle.ToIntPtr(bridge), load = &Load, save = &Save };

    internal static long CeilingMs(DateTimeOffset time) =>
        time.ToUnixTimeMilliseconds() + (time.UtcTicks % TimeSpan.TicksPerMillisecond == 0 ? 0 : 1);

    [UnmanagedCallersOnly]
    private static bool Load(nint context, byte* world, delegate* unmanaged<nint, Native.maplens_boss_deadline, void> found, nint sink) =>
        Call(context, world, (storage, name) =>
        {
            foreach (var (spawn, at) in storage.Load(name)) found(sink, new() { spawn = (ulong)spawn, respawn_at_ms = CeilingMs(at) });
        });

    [UnmanagedCallersOnly]
    private static bool Save(nint context, byte* world, Native.maplens_boss_deadline* deadlines, nuint count) =>
        Call(context, world, (storage, name) => storage.Save(
            name,
            new ReadOnlySpan<Native.maplens_boss_deadline>(deadlines, (int)count).ToArray()
                .ToDictionary(deadline => (long)deadline.spawn, deadline => DateTimeOffset.FromUnixTimeMilliseconds(deadline.respawn_at_ms))));

    private static bool Call(nint context, byte* world, Action<IBossStorage, string> call)
    {
        var bridge = (BossStorageBridge)GCHandle.FromIntPtr(context).Target!;
        try
        {
            call(bridge._storage, Utf8StringMarshaller.ConvertToManaged(world)!);
            bridge.Fault = null;
            return true;
        }
        catch (Exception error)
        {
            bridge.Fault = error.Message;
            return false;
        }
    }
}
