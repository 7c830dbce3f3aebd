// Two flops follow the short prefix 101 on every bit. Two more say how far the sequence has come,
// and share with `found` a clock that seldom runs. That takes more logic than one state machine.
module sequence_detector (
  input  logic clk,
  input  logic rst,
  input  logic valid,
  input  logic data,
  output logic found
);
  // `tail_q` is the longest prefix of 101 that ends the stream: 00 none, 01 "1", 10 "10", 11 "101".
  // `phase_q` is 01 for a match of 4 to 6 bits, 10 for 7 bits, 11 for 8 to 11, and otherwise 00.
  logic [1:0] tail_n_q, tail_q, phase_q;
  logic       one, full, starts, seven, moves;

  assign tail_q = ~tail_n_q;
  assign one    = valid && data;
  assign full   = &tail_q;
  assign starts = full && one;
  assign seven  = phase_q == 2'b10;
  assign moves  = starts || (valid && (seven || (phase_q[0] && (full || tail_q[0] == one))));

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk, phase_clk;
  assign bit_clk   = clk || !(rst || valid);
  assign phase_clk = clk || !(rst || found || moves);

  always_ff @(posedge bit_clk) tail_n_q <= rst ? 2'd3 : ~{tail_q[0] ? !one : tail_q[1] && one, one};

  always_ff @(posedge phase_clk) begin
    phase_q[1] <= !rst && !one && (seven || (full && phase_q == 2'b01));
    phase_q[0] <= !rst && (starts || (!one && (seven || found)));
    found      <= !rst && starts && phase_q[1];
  end
endmodule
