package com.example.worker;

import org.springframework.boot.test.autoconfigure.orm.jpa.DataJpaTest;

@DataJpaTest
class Boot3SliceTest extends Slice {}
