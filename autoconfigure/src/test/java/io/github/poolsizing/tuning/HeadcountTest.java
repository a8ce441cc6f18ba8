package io.github.poolsizing.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.sizing.Input;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeadcountTest {

    @Test
    void anArrivalCountsAtOnceAndADepartureAtTheThirdCensus() {
        Headcount headcount = Headcount.unknown("not read");
        List<Integer> believed = new ArrayList<>();
        for (int counted : List.of(1, 3, 2, 3, 1, 1, 1)) {
            headcount = headcount.next(Input.of(counted, "counted"));
            believed.add(headcount.replicas().get());
        }

        assertThat(believed).containsExactly(1, 3, 3, 3, 3, 3, 1);
    }
}
