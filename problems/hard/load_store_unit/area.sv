// One byte rotator and one word of latches serve both store data and the first half of a load. The
// same gates drive `mem_wdata` and `result`. The latches follow the request while idle.
module load_store_unit (
  input  logic        clk,
  input  logic        rst,
  input  logic        req_valid,
  output logic        req_ready,
  input  logic        req_store,
  input  logic [1:0]  req_size,
  input  logic        req_unsigned,
  input  logic [7:0]  req_address,
  input  logic [31:0] req_data,
  output logic        mem_valid,
  output logic        mem_write,
  output logic [5:0]  mem_address,
  output logic [3:0]  mem_strobes,
  output logic [31:0] mem_wdata,
  input  logic        mem_ack,
  input  logic        mem_error,
  input  logic [31:0] mem_rdata,
  output logic        done,
  output logic        fault,
  output logic [31:0] result
);
  logic [31:0] source, rotated;
  logic [7:0]  address, lanes;
  logic [3:0]  bytes, early;
  logic [1:0]  size, turn;
  logic        busy_q, second_q, is_unsigned, sign, taking, request_open;

  assign taking       = !busy_q;
  assign request_open = !clk && taking;
  always_latch if (request_open) {is_unsigned, size, address} =
      {req_unsigned, req_size, req_address};

  assign bytes       = {size[1], size[1], size != '0, 1'b1};
  assign early       = {1'b0, !address[1], address[1:0] != 2'd3, 1'b1};
  assign lanes       = 8'(bytes) << address[1:0];
  assign req_ready   = !busy_q;
  assign mem_valid   = busy_q;
  assign mem_strobes = second_q ? lanes[7:4] : lanes[3:0];
  assign done        = busy_q && mem_ack && (mem_error || second_q || !lanes[4]);
  assign fault       = mem_error;

  for (genvar i = 0; i < 6; i++)
    assign mem_address[i] = address[i+2] ^ (second_q && &(address[7:2] | 6'h3f << i));

  assign source = busy_q ? mem_rdata : req_data;
  assign turn   = busy_q ? address[1:0] : -req_address[1:0];

  logic [31:0] halfway;
  assign halfway = turn[1] ? {source[15:0], source[31:16]} : source;
  assign rotated = turn[0] ? {halfway[7:0], halfway[31:8]} : halfway;

  // The last byte, and so the sign, always comes in the last transfer.
  assign sign = !is_unsigned && !mem_write && (size[0] ? rotated[15] : rotated[7]);

  for (genvar k = 0; k < 4; k++) begin : g_lane
    logic [7:0] byte_l;
    logic       open, kept, fresh;

    assign open  = !clk && (!busy_q || !mem_write && !second_q);
    assign kept  = mem_write ? mem_strobes[k] : second_q && early[k] && bytes[k];
    assign fresh = !mem_write && bytes[k] && !(second_q && early[k]);
    always_latch if (open) byte_l = rotated[8*k+:8];

    assign result[8*k+:8]    = byte_l & {8{kept}} | rotated[8*k+:8] & {8{fresh}}
        | {8{sign && !bytes[k]}};
    assign mem_wdata[8*k+:8] = result[8*k+:8];
  end

  always_ff @(posedge clk) begin
    busy_q   <= !rst && (busy_q ? !done : req_valid);
    second_q <= busy_q && (second_q || mem_ack);
    if (!busy_q) mem_write <= req_store;
  end
endmodule
