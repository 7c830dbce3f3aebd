// Every byte is stored, since one that continues a run changes nothing. So a single clock gate
// replaces all the enables, but clocks more than it must.
module run_length_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       valid,
  input  logic [7:0] data,
  input  logic       flush,
  output logic       run_valid,
  output logic [7:0] run_value,
  output logic [3:0] run_repeats
);
  logic [3:0] toggle;
  logic       open_q, continues;

  assign continues = open_q && !flush && data == run_value;
  assign toggle    = {&run_repeats[2:0], &run_repeats[1:0], run_repeats[0], 1'b1};
  assign run_valid = open_q && (flush || (valid && (!continues || &run_repeats)));

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic byte_clk;
  assign byte_clk = clk || !(rst || valid || flush);

  always_ff @(posedge byte_clk) begin
    open_q      <= !rst && valid;
    run_value   <= data;
    run_repeats <= continues ? run_repeats ^ toggle : 4'd0;
  end
endmodule
