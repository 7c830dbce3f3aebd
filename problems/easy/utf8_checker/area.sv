// Within a character, two flags say whether the low or the high continuation bytes are barred.
// Between characters the same flags give the outputs, so four flops are enough. The outputs come
// through a gate.
module utf8_checker (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] data,
  output logic       complete,
  output logic       error
);
  logic [1:0] left_n_q, left;
  logic       no_low_q, no_high_n_q, no_high, first, high, follows, leads, special, good, live;

  // Stored inverted, which saves gates.
  assign left    = ~left_n_q;
  assign no_high = ~no_high_n_q;

  assign first   = left == 2'd0;
  assign high    = data[5] || (left[0] && data[4]);
  assign follows = !data[6] && !(left[1] && (high ? no_high : no_low_q));
  assign leads   = data[6] && (data[5] ? !(data[4] && (data[3] || (data[2] && |data[1:0])))
                                       : data[4] || data[3:1] != 3'd0);
  assign special = data[2] && (data[4] || (data[3] && data[1:0] == 2'd1));
  assign live = in_valid && !rst;
  assign good    = live && data[7] && (first ? leads : follows);

  assign error    = first && no_low_q && !no_high;
  assign complete = first && no_high;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic byte_clk;
  assign byte_clk = clk || !(in_valid || rst || first);

  always_ff @(posedge byte_clk) begin
    left_n_q    <= ~(!good ? 2'd0 : first ? {data[5], !data[5] || data[4]} : {&left, !left[0]});
    no_low_q    <= live && (!good || (first && data[3:0] == 4'h0));
    no_high_n_q <= ~(good ? (first ? special : !left[1]) : live && first && !data[7]);
  end
endmodule
