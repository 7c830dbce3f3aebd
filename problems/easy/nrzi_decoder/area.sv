// Three flops on a gated clock count the ones, with an eighth state for a stuffed 1. One more flop
// says that there is something to report. The outputs are decoded from these.
module nrzi_decoder (
  input  logic clk,
  input  logic rst,
  input  logic in_valid,
  input  logic level,
  output logic out_valid,
  output logic data,
  output logic error
);
  logic one, faulty, stuffed, feedback;
  logic [2:0] ones_d;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk;
  assign bit_clk = clk || !(in_valid || rst);

  logic level_q, level_n_q;
  always_ff @(posedge bit_clk) level_n_q <= !(level || rst);
  assign level_q = !level_n_q;
  assign one = !rst && level == level_q;

  // From 000 the count goes 001, 011, 111, 110, 101, 010, then 100 for an error, and on to 001.
  logic [2:0] ones_q, ones_n_q;
  always_ff @(posedge bit_clk) ones_n_q <= ~(one ? ones_d : 3'd0);
  assign ones_q = ~ones_n_q;
  assign feedback = ones_q[0] ? !ones_q[2] : ones_q[2] || !ones_q[1];
  assign ones_d   = {ones_q[1:0], feedback};
  assign stuffed  = ones_q == 3'b010;
  assign faulty   = ones_q == 3'b100;

  logic report_q, report_n_q;
  always_ff @(posedge clk) report_n_q <= !(in_valid && (one || !rst && !stuffed));
  assign report_q = !report_n_q;
  assign out_valid = report_q && !faulty;
  assign error     = report_q && faulty;
  assign data      = ones_q != 3'd0;
endmodule
