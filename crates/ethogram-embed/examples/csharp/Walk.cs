// Walks one case of a model, and saves and restores its agent on the way: Walk.exe MODEL.json SEED
using System;
using System.IO;
using Ethogram;

static class Walk
{
    static void Main(string[] arguments)
    {
        using (var population = new Population(File.ReadAllText(arguments[0])))
        {
            var agent = population.NewAgent(null, ulong.Parse(arguments[1]));
            Console.WriteLine(agent.Type);
            Step step;
            while (agent.Step(out step) == Status.Ok)
            {
                Console.WriteLine(FormattableString.Invariant($"{step.Action}\t{step.Wait:F3}\t{step.Duration:F3}"));

                // A game would keep this text in its save file.
                string saved = agent.Save();
                agent.Dispose();
                agent = population.RestoreAgent(saved);
            }
            agent.Dispose();
        }
    }
}
