package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.QuickChart;
import org.knowm.xchart.XYChart;

/** The steady scenario's tables and chart. */
final class SteadyResults {

    private final Map<Workload, Sweep> sweeps;
    private final Map<Workload, Map<Contender, List<Comparison>>> trials = new EnumMap<>(Workload.class);
    private int formulaSize;

    SteadyResults(Map<Workload, Sweep> sweeps) {
        this.sweeps = sweeps;
    }

    void add(Workload workload, Contender contender, Comparison comparison) {
        trials.computeIfAbsent(workload, key -> new EnumMap<>(Contender.class))
                .computeIfAbsent(contender, key -> new ArrayList<>())
                .add(comparison);
    }

    void formulaSize(int size) {
        formulaSize = size;
    }

    void write(int rounds) throws IOException {
        List<Table> tables = new ArrayList<>(List.of(targets(rounds), worstRatios()));
        trials.keySet().forEach(workload -> tables.add(details(workload)));
        Table.write("steady", tables);
        drawChart();
    }

    private Table targets(int rounds) {
        Table table = new Table(
                "Steady load, median of " + rounds + " rounds",
                "Workload",
                "Contender",
                "Throughput / best fixed (at least 0.95)",
                "p99 / best fixed (at most 1.1)",
                "Connections",
                "Connections allowed");
        trials.forEach((workload, contenders) -> contenders.forEach((contender, all) -> {
            int allowed = (int) (1.5 * sweeps.get(workload).smallestNearBest() + 2);
            table.row(
                    workload,
                    contender,
                    Table.atLeast(0.95, Figures.median(all, Comparison::throughputRatio)),
                    Table.atMost(1.1, Figures.median(all, Comparison::p99Ratio)),
                    Table.atMost(allowed, Figures.median(all, Comparison::connections)),
                    allowed);
        }));
        return table;
    }

    private Table worstRatios() {
        Map<Contender, Double> worst = new EnumMap<>(Contender.class);
        trials.values()
                .forEach(contenders -> contenders.forEach((contender, all) ->
                        worst.merge(contender, Figures.median(all, Comparison::throughputRatio), Math::min)));
        Double ours = worst.remove(Contender.STARTER);
        Table table =
                new Table("Worst workload (the starter above every peer)", "Contender", "Throughput / best fixed");
        if (ours != null) {
            table.row(Contender.STARTER, worst.isEmpty() ? ours : Table.atLeast(Collections.max(worst.values()), ours));
        }
        worst.forEach((contender, ratio) -> table.row(contender, ratio));
        return table;
    }

    private Table details(Workload workload) {
        Sweep sweep = sweeps.get(workload);
        Table table = new Table(
                workload.toString(), "Pool", "Size", "Requests/s", "/ best fixed", "p99 ms", "Ratio in each round");
        for (int size : sweep.sizes()) {
            String name = "fixed" + (size == formulaSize ? ", the formula" : "") + (size == 10 ? ", the default" : "");
            table.row(name, size, sweep.throughput(size), sweep.share(size), sweep.p99Millis(size), "");
        }
        trials.get(workload)
                .forEach((contender, all) -> table.row(
                        contender,
                        Figures.median(all, Comparison::size),
                        Figures.median(all, trial -> trial.contender().throughput()),
                        Figures.median(all, Comparison::throughputRatio),
                        Figures.median(all, trial -> trial.contender().p99Millis()),
                        all.stream()
                                .map(trial -> "%.2f".formatted(trial.throughputRatio()))
                                .collect(Collectors.joining(" "))));
        return table;
    }

    private void drawChart() throws IOException {
        List<Sweep> curves = trials.keySet().stream().map(sweeps::get).toList();
        XYChart chart = QuickChart.getChart(
                "Throughput by fixed pool size",
                "Pool size",
                "Share of the best size's throughput",
                trials.keySet().stream().map(Workload::toString).toArray(String[]::new),
                curves.get(0).sizes().stream().mapToDouble(size -> size).toArray(),
                curves.stream()
                        .map(sweep ->
                                sweep.sizes().stream().mapToDouble(sweep::share).toArray())
                        .toArray(double[][]::new));
        chart.getStyler()
                .setXAxisLogarithmic(true)
                .setXAxisLogarithmicDecadeOnly(false)
                .setYAxisMin(0.0);
        BitmapEncoder.saveBitmapWithDPI(
                chart, Table.DIRECTORY.resolve("throughput-by-size").toString(), BitmapEncoder.BitmapFormat.PNG, 144);
    }
}
