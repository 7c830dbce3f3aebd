// There is no counter. Flags for ever longer runs of ones, and of zeros, each join two shorter
// runs, so every flop is one gate from the next. The delay lines between them take over a hundred
// flops.
module debouncer (
  input  logic clk,
  input  logic rst,
  input  logic button,
  output logic level,
  output logic pressed
);
  logic high, low, ones, zeros, rose_n_q, held_n_q;

  assign high = button && !rst;
  assign low  = !button && !rst;

  steady_run of_ones (.clk, .sample(high), .run(ones));
  steady_run of_zeros (.clk, .sample(low), .run(zeros));

  assign level = !(rose_n_q && held_n_q);

  always_ff @(posedge clk) begin
    rose_n_q <= !(high && ones);
    held_n_q <= !(level && (high || (low && !zeros)));
    pressed  <= high && ones && held_n_q && rose_n_q;
  end
endmodule

// `run` is high if `sample` was high in each of the last 59 cycles.
module steady_run (
  input  logic clk,
  input  logic sample,
  output logic run
);
  // Bit 0 of each is the flag for a run of that length. The others are its past values.
  logic [1:0]  one_q;
  logic [3:0]  three_n_q;
  logic [7:0]  seven_q;
  logic [14:0] fifteen_n_q;
  logic [28:0] thirty_q;

  always_ff @(posedge clk) begin
    one_q       <= {one_q[0], sample};
    three_n_q   <= {three_n_q[2:0], !(sample && one_q[0] && one_q[1])};
    seven_q     <= {seven_q[6:0], sample && !three_n_q[0] && !three_n_q[3]};
    fifteen_n_q <= {fifteen_n_q[13:0], !(sample && seven_q[0] && seven_q[7])};
    thirty_q    <= {thirty_q[27:0], sample && !fifteen_n_q[0] && !fifteen_n_q[14]};
    run         <= sample && thirty_q[0] && thirty_q[28];
  end
endmodule
