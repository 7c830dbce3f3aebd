// Each byte works out its part of its own code and of the next byte's at once, straight from the
// inputs. That leaves one gate between flops, and takes several times as many of them.
module convolutional_encoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        valid,
  input  logic        first,
  input  logic        puncture,
  input  logic [7:0]  data,
  output logic        code_valid,
  output logic [15:0] code
);
  localparam logic [13:0] Taps = {7'b1111001, 7'b1011011};  // B and A, with u[n] first

  // The coded bits of a window of six old message bits and eight new ones.
  function automatic logic [15:0] encode(input logic [13:0] u);
    for (int i = 0; i < 16; i++) encode[i] = ^(u[i/2+:7] & Taps[7*(i%2)+:7]);
  endfunction

  logic [15:0] tail_q, high_q, low_q, old_q, some_q, full_q;

  logic byte_en_l, byte_clk;
  always_latch if (!clk) byte_en_l = valid;
  assign byte_clk = clk & byte_en_l;
  always_ff @(posedge byte_clk) tail_q <= encode({8'd0, data[7:2]});

  // The last four coded bits have no history, and split their five taps instead.
  assign some_q = {low_q[15:12], old_q[11:0]};

  logic [15:0] own, rest;
  assign own  = encode({data, 6'd0});
  assign rest = encode({data[7:2], 8'd0});

  always_ff @(posedge clk) begin
    high_q <= {rest[15:12], own[11:0]};
    low_q  <= encode({6'd0, data[1:0], 6'd0});
    old_q  <= first ? 16'd0 : tail_q;
    full_q <= high_q ^ some_q;
  end

  logic [2:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], valid};
  assign code_valid = valid_q[2];

  // Each select has two flops, to halve their load. They differ only when there is no byte.
  logic [1:0] thin_q, whole_q;
  logic       puncture_q;
  always_ff @(posedge clk) begin
    puncture_q <= puncture;
    thin_q     <= {puncture_q && valid_q[0], puncture_q};
    whole_q    <= {!puncture_q && valid_q[0], !puncture_q};
  end

  logic [15:0] kept_q, kept_n_q;
  always_ff @(posedge clk) kept_n_q <= ~(full_q & {{7{whole_q[1]}}, {6{whole_q[0]}}, 3'b111});
  assign kept_q = ~kept_n_q;

  logic [8:0] moved_q, moved_n_q;
  always_ff @(posedge clk)
    moved_n_q <= ~({full_q[14:12], full_q[10:8], full_q[6:4]} & {{4{thin_q[1]}}, {5{thin_q[0]}}});
  assign moved_q = ~moved_n_q;
  assign code = kept_q | {4'd0, moved_q, 3'd0};
endmodule
