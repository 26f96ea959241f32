using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MapLens;

/// <summary>Reads the figures that the library gives by name, through a callback.</summary>
internal static unsafe class Figures
{
    internal static Dictionary<string, long> Players(nint probe)
    {
        return Collect<long>(context => Native.maplens_each_occupied_map(probe, &Visit, context));

        [UnmanagedCallersOnly]
        static void Visit(nint context, byte* name, ulong players) => Add(context, name, (long)players);
    }

    internal static Dictionary<string, TimeSpan> Costs(nint probe)
    {
        return Collect<TimeSpan>(context => Native.maplens_each_map_cost(probe, &Visit, context));

        [UnmanagedCallersOnly]
        static void Visit(nint context, byte* name, ulong nanos) => Add(context, name, new TimeSpan((long)(nanos / 100)));
    }

    internal static Dictionary<string, double> Loads(nint probe)
    {
        return Collect<double>(context => Native.maplens_each_loop_load(probe, &Visit, context));

        [UnmanagedCallersOnly]
        static void Visit(nint context, byte* name, double load) => Add(context, name, load);
    }

    internal static List<Stall> Stalls(nint probe)
    {
        return Fill(new List<Stall>(), context => Native.maplens_each_stall(probe, &Visit, context));

        [UnmanagedCallersOnly]
        static void Visit(nint context, long startMs, ulong nanos, byte* cause) =>
            Target<List<Stall>>(context).Add(new(
                DateTimeOffset.FromUnixTimeMilliseconds(startMs),
                new((long)(nanos / 100)),
                Utf8StringMarshaller.ConvertToManaged(cause) ?? ""));
    }

    private static Dictionary<string, T> Collect<T>(Action<nint> visitEach) => Fill(new Dictionary<string, T>(), visitEach);

    private static void Add<T>(nint context, byte* name, T figure) =>
        Target<Dictionary<string, T>>(context)[Utf8StringMarshaller.ConvertToManaged(name) ?? ""] = figure;

    private static T Fill<T>(T collection, Action<nint> visitEach) where T : class
    {
        var handle = GCHandle.Alloc(collection);
        try
        {
            visitEach(GCHandle.ToIntPtr(handle));
            return collection;
        }
        finally
        {
            handle.Free();
        }
    }

    private static T Target<T>(nint context) => (T)GCHandle.FromIntPtr(context).Target!;
}
