using System.ComponentModel;
using ModelContextProtocol.Server;

namespace Harbour.Tools;

public abstract class Common
{
    [McpServerTool, Description("Says whether the office is open.")]
    public virtual bool IsOpen(Settings settings) => true;

    [McpServerTool] protected string Inherited() => "";
    [McpServerTool] private string NotInherited() => "";
}

public sealed class BerthTools : Common
{
    public override bool IsOpen(Settings settings) => false;

    [McpServerTool(IconSource = "data:,berth"), McpMeta("zone", "inner"), McpMeta("limits", JsonValue = """{"length": 40}""")]
    public Task Reserve(int berth) => Task.CompletedTask;
}

public sealed class FuelTools
{
    [McpServerTool] public static string Refuel() => "";
}

public partial class TideTools
{
    /// <summary>
    /// Gives the next <c>high</c> tide
    /// at a port &amp; its height.
    /// </summary>
    /// <remarks>Times are local.</remarks>
    /// <param name="port">The port's name.</param>
    /// <param name="days">Not used.</param>
    /// <returns>A time.</returns>
    [McpServerTool]
    public static partial string NextTide(string port, [Description("How far ahead")] int days = 1) => "";

    /// <summary>Comments count only on partial methods.</summary>
    [McpServerTool]
    public static string LastTide() => "";
}

public enum Handling { KeepDry, ThisWayUp }
public record Crate(string SerialNumber, Handling Handling = Handling.ThisWayUp);

public class CargoTools
{
    [McpServerTool] public static string Load(Crate crate, Handling? roughHandling = Handling.KeepDry) => "";
}

public class ManifestTools
{
    [McpServerTool] public static string Declare(Crate crate) => "";
}

public static class Signals
{
    [Description("Raises a flag.")] public static string HoistFlag(string letter, Settings settings) => "";
    public static string Lower() => "";
}
