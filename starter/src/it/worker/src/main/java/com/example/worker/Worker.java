package com.example.worker;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Worker {

    public static void main(String[] args) {
        SpringApplication.run(Worker.class, args);
    }
}
