package com.example.worker;

import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;

@DataJpaTest
class Boot4SliceTest extends Slice {}
