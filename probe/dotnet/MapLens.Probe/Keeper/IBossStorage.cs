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

    internal static Native.BossStorage Functions(GCHandle bridge) =>
        new() { Context = GCHandle.ToIntPtr(bridge), Load = &Load, Save = &Save };

    internal static long CeilingMs(DateTimeOffset time) =>
        time.ToUnixTimeMilliseconds() + (time.UtcTicks % TimeSpan.TicksPerMillisecond == 0 ? 0 : 1);

    [UnmanagedCallersOnly]
    private static byte Load(nint context, byte* world, delegate* unmanaged<nint, Native.Deadline, void> found, nint sink) =>
        Call(context, world, (storage, name) =>
        {
            foreach (var (spawn, at) in storage.Load(name)) found(sink, new() { Spawn = spawn, RespawnAtMs = CeilingMs(at) });
        });

    [UnmanagedCallersOnly]
    private static byte Save(nint context, byte* world, Native.Deadline* deadlines, nuint count) =>
        Call(context, world, (storage, name) => storage.Save(
            name,
            new ReadOnlySpan<Native.Deadline>(deadlines, (int)count).ToArray()
                .ToDictionary(it => it.Spawn, it => DateTimeOffset.FromUnixTimeMilliseconds(it.RespawnAtMs))));

    private static byte Call(nint context, byte* world, Action<IBossStorage, string> call)
    {
        var bridge = (BossStorageBridge)GCHandle.FromIntPtr(context).Target!;
        try
        {
            call(bridge._storage, Utf8StringMarshaller.ConvertToManaged(world)!);
            bridge.Fault = null;
            return 1;
        }
        catch (Exception error)
        {
            bridge.Fault = error.Message;
            return 0;
        }
    }
}
