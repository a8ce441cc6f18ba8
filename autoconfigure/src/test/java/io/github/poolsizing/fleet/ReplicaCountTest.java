package io.github.poolsizing.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Member;
import io.github.poolsizing.sizing.Occupancy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaCountTest {

    @Test
    void anArrivalCountsAtOnceAndADepartureAtTheThirdCensus() {
        ReplicaCount replicaCount = ReplicaCount.unknown("not read");
        List<Integer> believed = new ArrayList<>();
        for (int counted : List.of(1, 3, 2, 3, 1, 1, 1)) {
            replicaCount = replicaCount.next(Input.of(counted, "counted"), false);
            believed.add(replicaCount.replicas().get());
        }

        assertThat(believed).containsExactly(1, 3, 3, 3, 3, 3, 1);
    }

    @Test
    void aReplicaWithItsBaselineOpenIsAtWorkEvenIfNoSessionShowsIt() {
        assertThat(beside(new Member("b", true, false, 3, 0, true)).othersIdle())
                .isTrue();
        assertThat(beside(new Member("b", true, false, 3, 1, true)).othersIdle())
                .isFalse();
        assertThat(beside(new Member("b", true, false, 10, 0, true)).othersIdle())
                .isFalse();
    }

    private static Occupancy beside(Member other) {
        return new Occupancy(20, 20, 20, 20, List.of(new Member("a", true, true, 10, 10, true), other));
    }
}
